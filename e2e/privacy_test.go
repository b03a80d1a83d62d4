//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/testonly/servertest"
)

// These identities must reach nobody but an admin, and the first two Ada.
const adasName, adasRef, adminsName = "ada@example.com", "order-4711", "root@example.com"

// A privateSale is a protected server on which Ada has the live claim adas, after each kind of event.
type privateSale struct {
	*servertest.Process
	admin, ada, bo servertest.Client
	adas           claim
}

func startPrivateSale(t *testing.T, args ...string) privateSale {
	t.Helper()
	s := privateSale{Process: servertest.Start(t, append(args, "--jwt-secret", secret)...)}
	s.admin, s.ada = s.As(tokenFor(t, adminsName, true)), s.As(tokenFor(t, adasName, false))
	s.bo = s.As(tokenFor(t, "bo", false))
	s.admin.Do(t, "PUT", "/asteroids/default", `{"max_side":50}`, 200)
	later := time.Now().Add(time.Hour).Format(time.RFC3339)
	hold := s.admin.Stake(t, stake{Width: 9, Height: 9, Owner: adasName, Ref: adasRef, ExpiresAt: later})
	s.admin.Post(t, hold.Path()+"/confirm", "", 200)
	s.adas = servertest.Decode[claim](t, s.ada.Post(t, hold.Path()+"/resize", stake{Width: 5, Height: 5}.Resize(), 201))
	return s
}

// exchange returns a whole response as text, or of a feed its first events.
func exchange(t *testing.T, c servertest.Client, method, path, body string) string {
	t.Helper()
	response, err := c.Open(method, path, body)
	must(t, err)
	defer response.Body.Close()
	var text strings.Builder
	must(t, response.Header.Write(&text))
	if response.Header.Get("Content-Type") != "text/event-stream" {
		_, err = io.Copy(&text, response.Body)
		must(t, err)
		return text.String()
	}
	for lines := bufio.NewScanner(response.Body); lines.Scan() && !strings.Contains(text.String(), `"position":5`); {
		text.WriteString(lines.Text())
	}
	return text.String()
}

func TestNoRouteShowsAnIdentityToAStrangerOrAnotherPlayer(t *testing.T) {
	t.Parallel()
	s := startPrivateSale(t)
	bos := s.bo.Stake(t, stake{X: 20, Width: 1, Height: 1})
	spec, err := servertest.Spec()
	must(t, err)
	onHerLand := stake{Width: 5, Height: 5}
	queries := []string{
		"", "?after=0", "?after=0&type=staked,confirmed,released,rules_changed", "?after=0&bbox=0,0,1,1", "?bbox=0,0,1,1",
		"?sort=longest", "?format=csv", "?format=csv&owner=bo", "?plot=0,0,5,0,0,5,5,5", "?asteroid=default",
	}
	bodies := []string{
		"", "{}", onHerLand.String(), onHerLand.Resize(), servertest.Batch(onHerLand), `{"owner":"bo"}`,
		servertest.Transaction(onHerLand.Item()), servertest.Transaction(bos.Item("resize", `"plot":`+onHerLand.Corners())),
		servertest.Transaction(s.adas.Item("release", `"if":{"hold":true}`)),
	}
	private := regexp.MustCompile(regexp.QuoteMeta(adasName) + "|" + adasRef + "|" + regexp.QuoteMeta(adminsName) +
		`|"by"`)
	parameters := strings.NewReplacer("{name}", "default", "{z}", "0", "{x}", "0", "{y}", "0", "{id}",
		fmt.Sprint(s.adas.ID))
	redactedOn := map[string]int{}
	for pattern, item := range spec.Paths.Map() {
		isRegistry := strings.HasPrefix(pattern, "/claims") || strings.HasPrefix(pattern, "/asteroids")
		for method := range item.Operations() {
			for _, attempt := range slices.Concat(queries, bodies) {
				path, body := parameters.Replace(pattern), attempt
				if strings.HasPrefix(attempt, "?") {
					path, body = path+attempt, ""
				}
				if pattern == "/claims/events" && !strings.Contains(path, "after=0") {
					continue // It would wait for the next event.
				}
				for _, c := range []servertest.Client{s.Client, s.bo, s.As("invalid")} {
					text := exchange(t, c, method, path, body)
					if pattern != "/openapi.yaml" && private.MatchString(text) {
						t.Errorf("%s %s %s shows:\n%s", method, path, body, text)
					}
					if isRegistry && !strings.Contains(text, "image/png") && !strings.Contains(text, "Cache-Control: no-store") {
						t.Errorf("%s %s may be cached:\n%s", method, path, text)
					}
					redactedOn[method+" "+pattern] += strings.Count(text, `"redacted":true`)
				}
			}
		}
	}
	for _, route := range []string{ // The walk must have reached her claim, or it shows nothing.
		"GET /claims", "GET /claims/{id}", "GET /claims/check", "GET /claims/last", "GET /claims/longest",
		"GET /claims/history", "GET /claims/events", "POST /claims", "POST /claims/transaction",
	} {
		if redactedOn[route] == 0 {
			t.Errorf("%s showed no redacted claim", route)
		}
	}
}

func TestAClaimIsShownInFullOnlyToItsOwnerAndAnAdmin(t *testing.T) {
	t.Parallel()
	for flag, public := range map[string]string{"--public-owners=false": "", "--public-owners": adasName} {
		s := startPrivateSale(t, flag)
		redacted := s.adas
		redacted.Owner, redacted.Ref, redacted.Redacted = public, "", true
		const mine = "&owner=" + adasName
		for _, c := range []struct {
			client servertest.Client
			filter string
			want   claim
			by     string
		}{{s.Client, "", redacted, ""}, {s.bo, "", redacted, ""}, {s.ada, mine, s.adas, ""},
			{s.admin, "", s.adas, adasName}} {
			after := fmt.Sprint("?after=", s.adas.ID-1, c.filter)
			feed, err := c.client.Follow("/claims/events" + after)
			must(t, err)
			followed, err := feed.Next()
			must(t, err)
			feed.Close()
			past := c.client.All(t, "/claims/history"+after).Events[0]
			got := servertest.Decode[claim](t, c.client.Get(t, s.adas.Path()))
			if got != c.want || past != followed || past.Claim != c.want || past.By != c.by {
				t.Errorf("%s: got %+v, %+v and %+v, want %+v", flag, got, past, followed, c.want)
			}
		}
	}
}

func TestAPrivateFilterIsRejectedAndNeverEmpty(t *testing.T) {
	t.Parallel()
	for flag, ownerIsPublic := range map[string]bool{"--public-owners=false": false, "--public-owners": true} {
		s := startPrivateSale(t, flag)
		const hers, ref = "owner=" + adasName, "ref=" + adasRef
		paths := []string{"/claims?format=csv", "/claims?format=csv&" + hers}
		for _, route := range []string{"/claims?", "/claims/history?", "/claims/events?"} {
			paths = append(paths, route+hers, route+ref, route+hers+"&"+ref)
		}
		for _, path := range paths {
			want := [4]int{401, 403, 403, 200}
			if strings.Contains(path, hers) {
				want[2] = 200
			}
			if ownerIsPublic && strings.HasSuffix(path, "?"+hers) {
				want[0], want[1] = 200, 200
			}
			var got [4]int
			for i, c := range []servertest.Client{s.Client, s.bo, s.ada, s.admin} {
				got[i] = status(c, "HEAD", path, "")
			}
			if got != want {
				t.Errorf("%s: %s got %v, want %v", flag, path, got, want)
			}
		}
		wantProblem(t, s.As("invalid"), "GET /claims", "", 401, "token")
	}
}

func TestAGuardConfirmsNoGuess(t *testing.T) {
	t.Parallel()
	s := startPrivateSale(t)
	for _, id := range []int{s.adas.ID, s.adas.Replaces} {
		for _, kind := range [][]string{{"release"}, {"confirm"},
			{"resize", `"plot":` + stake{Width: 5, Height: 5}.Corners()}} {
			guess := func(guard string) string {
				item := claim{ID: id}.Item(kind[0], append(kind[1:], `"if":{`+guard+"}")...)
				response, err := s.bo.Try("POST", "/claims/transaction", servertest.Transaction(item))
				must(t, err)
				return response.Body
			}
			if right := guess(`"owner":"` + adasName + `","ref":"` + adasRef + `"`); right != guess(`"owner":"x","ref":"y"`) {
				t.Errorf("a right guess gets %s", right)
			}
		}
	}
}

// The journal's checksum covers the identities, so it would let anybody test guesses at them.
func TestAChecksumConfirmsNoGuess(t *testing.T) {
	t.Parallel()
	store := filepath.Join(t.TempDir(), "j.db")
	open := servertest.Start(t, "--store", store)
	open.Stake(t, stake{Width: 1, Height: 1, Owner: adasName})
	journals := open.All(t, "/claims?limit=1").Checksum
	must(t, open.Stop())

	s := servertest.Start(t, "--store", store, "--jwt-secret", secret)
	admin, shown := s.As(tokenFor(t, "shop", true)), s.All(t, "/claims?limit=1").Checksum
	export := admin.Get(t, "/claims?format=csv").Header.Get("Gridstake-Checksum")
	if shown == journals || shown != s.All(t, "/claims/history?limit=1").Events[0].Checksum || shown != export {
		t.Errorf("the journal has %s, a page %s, and an export %s", journals, shown, export)
	}
	const resume = "/claims/events?after=1&checksum="
	got := [4]int{
		status(s.Client, "HEAD", resume+shown, ""), status(admin, "HEAD", resume+shown, ""),
		status(s.Client, "HEAD", resume+journals, ""), status(admin, "HEAD", resume+journals, ""),
	}
	if got != [4]int{200, 200, 409, 200} {
		t.Errorf("got %v", got)
	}
}

func TestAFeedEndsWhenItsTokenExpires(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--jwt-secret", secret)
	for lasting := int64(2); ; lasting *= 2 { // On a busy machine the token may expire before the feed has opened.
		brief := s.As(signed(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"exp": time.Now().Unix() + lasting}))
		response, err := brief.Try("GET", "/claims/events?owner=ada", "")
		must(t, err)
		if response.Status == 401 && lasting < 60 {
			continue
		}
		if !strings.HasSuffix(response.Body, ": the token has expired\n") {
			t.Errorf("got %q", response.Body)
		}
		wantProblem(t, brief, "GET /claims/events?owner=ada", "", 401, "expired")
		return
	}
}

func TestATransferWithoutARefShowsTheOldOneToTheNewOwner(t *testing.T) {
	t.Parallel()
	s := startPrivateSale(t)
	sold := servertest.Decode[claim](t, s.admin.Post(t, s.adas.Path()+"/transfer", `{"owner":"bo"}`, 201))
	toBo, toAda := s.bo.Get(t, sold.Path()), s.ada.Get(t, sold.Path())
	if servertest.Decode[claim](t, toBo).Ref != adasRef || !servertest.Decode[claim](t, toAda).Redacted {
		t.Errorf("Bo sees %s, and Ada %s", toBo.Body, toAda.Body)
	}
}
