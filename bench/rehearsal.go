package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"gridstake/internal/land"
	"gridstake/internal/testonly/servertest"
)

// A rehearsal is a rush on a running deployment. It stakes on one asteroid, reads only that one, and changes no rules.
type rehearsal struct {
	url, asteroid, token      string
	clients, owners, watchers int
}

// withURL starts the help of each flag that only a rehearsal takes.
const withURL = "with -url: "

func (r *rehearsal) addRehearsalFlags() {
	flag.StringVar(&r.url, "url", "", "rehearse a sale on the deployment at this `URL`, instead of running suites")
	flag.StringVar(&r.asteroid, "asteroid", "", withURL+"the `name` of an existing asteroid; its claims stay")
	flag.StringVar(&r.token, "token", "", withURL+"a bearer `token`; prefer $GRIDSTAKE_TOKEN, as others can see flags")
	flag.IntVar(&r.clients, "connections", connections, withURL+"how many connections stake")
	flag.IntVar(&r.owners, "owners", 0, withURL+"stake for this many made-up owners, with an admin's token")
	flag.IntVar(&r.watchers, "watchers", 0, withURL+"how many clients follow the asteroid's feed")
}

func (r *rehearsal) validate(args []string) error {
	u, err := url.Parse(r.url)
	isHTTP := err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
	switch {
	case !isHTTP || u.User != nil || strings.ContainsAny(r.url, "?#"):
		return errors.New("-url must look like https://land.example.com, with or without a path")
	case len(args) > 0:
		return errors.New("-url takes no suites")
	case r.asteroid == "":
		return errors.New("-url needs -asteroid, which should be one that was made for the rehearsal")
	case r.clients < 1 || r.owners < 0 || r.watchers < 0:
		return errors.New("-connections must be positive, and -owners and -watchers not negative")
	}
	if r.asteroid, err = land.ParseAsteroidName(r.asteroid); err != nil {
		return fmt.Errorf("-asteroid %w", err)
	}
	r.url, r.token = strings.TrimSuffix(r.url, "/"), strings.TrimSpace(cmp.Or(r.token, os.Getenv("GRIDSTAKE_TOKEN")))
	return nil
}

func rehearse(b *bench) {
	what := b.stakesWithinRules()
	if b.token != "" {
		what.tokenFile = b.writeLines([]string{b.token})
	}
	watchers := watchAll(b.url+"/claims/events?asteroid="+b.asteroid, b.watchers)
	defer watchers.close()
	t := b.startWrk(b.url, b.clients, b.duration, what)()
	if t.Responses == 0 {
		failf("no stake was answered")
	}

	single := func(measure string, value float64) { figure(measure, series{{value}}) }
	single("responses a second", t.perSecond())
	for _, status := range slices.Sorted(maps.Keys(t.Statuses)) {
		single(fmt.Sprint("percent with the status ", status), 100*t.Statuses[status]/t.Responses)
	}
	single("p99 latency, ms", t.P99)
	single("connections that failed, and responses that took over 30 s", float64(t.Broken))
	if b.watchers > 0 {
		single("claims granted", t.Statuses[http.StatusCreated])
		single("events for each watcher by the end, on average", float64(watchers.events())/float64(b.watchers))
		single("watchers that were dropped", float64(watchers.dropped()))
	}
	if t.Statuses[http.StatusUnauthorized]+t.Statuses[http.StatusForbidden] == t.Responses {
		failf("every stake got 401 or 403: is the token valid, and an admin's if -owners is set?")
	}
}

// stakesWithinRules returns a load that keeps to the asteroid's bounds and longest side.
func (b *bench) stakesWithinRules() stakes {
	rules := get[struct {
		Bounds  *struct{ X, Y, Width, Height int32 }
		MaxSide int64 `json:"max_side"`
	}](servertest.Client{URL: b.url}, "/asteroids/"+b.asteroid)
	field := rectangle(0, 0, fieldSide, fieldSide)
	if b := rules.Bounds; b != nil {
		field = rectangle(b.X, b.Y, b.Width, b.Height)
	}
	side := min(int32(min(cmp.Or(rules.MaxSide, longestSide), longestSide)), field.Width(), field.Height())
	return stakes{
		corners: rectangle(field.Min.X, field.Min.Y, field.Width()-side+1, field.Height()-side+1), side: side,
		owners: b.owners, fields: fmt.Sprintf(`,"asteroid":%q`, b.asteroid), route: "stake", countStatuses: true,
	}
}
