// Command bench runs gridstake and some baselines on loopback, interleaved, and prints medians and ratios.
// With -url it rehearses a sale on a running deployment instead. It needs Linux and wrk.
// It is a module of its own, which keeps the baselines' dependencies out of the product.
//
//	go run -C bench . [flags] [suite[/row]...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A suite prints one table. So that -against works, it uses only flags and requests that the last release has too.
type suite struct {
	name, about string
	run         func(*bench)
	rows        []string // that can be run alone
}

var suites = []suite{
	{"opening", "20,000 players with new tokens each stake once", runOpening, namesOf(openings)},
	{"rush", "a bare rush, compared with plain handlers, carts and batches", runRush, namesOf(rushes)},
	{"replicas", "a rush behind nginx, with PostgreSQL 5 ms away", replicas, nil},
	{"sharing", "latency beside a greedy client or a busy asteroid", sharing, namesOf(scenarios)},
	{"startup", "start-up and memory, by replay and from a snapshot", startUp, nil},
	{"territory", "large boards", territory, nil},
	{"tiling", "a large tiling over HTTP", tiling, nil},
}

// A row is a part of a suite that can be chosen by its name.
type row struct{ name, about string }

func (r row) rowName() string { return r.name }

type named interface{ rowName() string }

func namesOf[Row named](rows []Row) (names []string) {
	for _, r := range rows {
		names = append(names, r.rowName())
	}
	return names
}

// options are the flags.
type options struct {
	rounds      int
	duration    time.Duration
	slowFor     time.Duration
	maxClaims   int
	cache       string
	binary      string
	against     string
	profileDir  string
	serverFlags string
	rehearsal
}

func main() {
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.rounds, "rounds", 3, "how often to run each row")
	flag.DurationVar(&o.duration, "duration", 3*time.Second,
		"how long a rush, a scenario or a profile lasts, in whole seconds")
	flag.DurationVar(&o.slowFor, "slow-for", 4*time.Minute, "how long the clients of sharing/slow read slowly")
	flag.IntVar(&o.maxClaims, "claims", fullSize, "the size of the largest dataset; the others shrink with it")
	flag.StringVar(&o.cache, "cache", "", "the absolute `path` of a directory that keeps the datasets for later runs")
	flag.StringVar(&o.binary, "binary", "", "the absolute `path` of a gridstake to measure, instead of this checkout")
	flag.StringVar(&o.against, "against", "", "the absolute `path` of another gridstake, to compare with")
	flag.StringVar(&o.profileDir, "profile", "", "the absolute `path` of a directory for CPU profiles of the server")
	flag.StringVar(&o.serverFlags, "server-flags", "", "more `flags` for the measured server, such as --access-log")
	o.addRehearsalFlags()
	flag.Usage = usage
	flag.Parse()

	chosen, err := choose(flag.Args())
	if o.url != "" || o.asteroid != "" {
		chosen = []suite{{name: "rehearsal", about: "a sale on the asteroid " + o.asteroid, run: rehearse}}
		err = o.rehearsal.validate(flag.Args())
	}
	if err = errors.Join(err, o.validate(chosen), rejectUnusedFlags(o.url != "")); err != nil {
		log.Printf("bench: %v; see -help", err)
		os.Exit(2)
	}
	signal.Ignore(syscall.SIGPIPE) // or a closed output would end the run before it has removed its servers and files
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	err = run(ctx, o, chosen)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func usage() {
	log.Println("usage: go run -C bench . [flags] [suite[/row,...]...]")
	log.Println("       go run -C bench . -url URL -asteroid NAME [flags]")
	for _, s := range suites {
		log.Printf("  %-12s %s", s.name, s.about)
		if s.rows != nil {
			log.Printf("  %-12s rows: %s", "", strings.Join(s.rows, ", "))
		}
	}
	flag.PrintDefaults()
}

func (o options) validate(chosen []suite) error {
	readsSlowly := slices.ContainsFunc(chosen, func(s suite) bool { return slices.Contains(s.rows, "slow") })
	switch {
	case o.rounds < 1:
		return errors.New("-rounds must be at least 1")
	case o.duration < time.Second || o.duration%time.Second != 0:
		return errors.New("-duration must be a whole number of seconds")
	case o.maxClaims < 100_000 || o.maxClaims > 100_000_000:
		return errors.New("-claims must be from 100000 to 100000000")
	case o.slowFor < time.Second:
		return errors.New("-slow-for must be at least a second")
	case readsSlowly && o.restOfSlowFeed() < 16*mib:
		return errors.New("sharing/slow needs a longer feed than sockets can buffer; raise -claims or lower -slow-for")
	case o.against != "" && o.against == o.binary:
		return errors.New("-against must be another file than -binary; to see the noise, give it a copy")
	}
	return nil
}

// rejectUnusedFlags fails if a rehearsal has a flag of the suites, or the other way round.
func rejectUnusedFlags(isRehearsal bool) (err error) {
	flag.Visit(func(f *flag.Flag) {
		switch forRehearsal := strings.HasPrefix(f.Usage, withURL); {
		case f.Name == "url" || f.Name == "duration":
		case forRehearsal && !isRehearsal:
			err = fmt.Errorf("-%s needs -url", f.Name)
		case isRehearsal && !forRehearsal:
			err = fmt.Errorf("-%s is for the suites, and not for -url", f.Name)
		}
	})
	return err
}

// choose returns the suites that the arguments name, with only the rows that they name. No argument means all.
func choose(args []string) (chosen []suite, err error) {
	if len(args) == 0 {
		return suites, nil
	}
	for _, arg := range args {
		name, rows, hasRows := strings.Cut(arg, "/")
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no suite %q", name)
		}
		s := suites[i]
		if hasRows {
			s.rows = strings.Split(rows, ",")
		}
		for _, row := range s.rows {
			if !slices.Contains(suites[i].rows, row) {
				return nil, fmt.Errorf("the suite %s has no row %q", name, row)
			}
		}
		chosen = append(chosen, s)
	}
	return chosen, nil
}

// run goes on to the next suite when one fails, and returns all their failures.
func run(ctx context.Context, o options, chosen []suite) error {
	b := &bench{ctx: ctx, options: o}
	defer b.tearDown()
	if err := attempt(b.setUp); err != nil {
		return err
	}
	var failures []error
	for _, s := range chosen {
		started := time.Now()
		b.begin(s)
		if err := attempt(func() { s.run(b) }); ctx.Err() != nil {
			return errors.New("interrupted")
		} else if err != nil {
			fmt.Println("\nFAILED")
			failures = append(failures, fmt.Errorf("the suite %s failed: %w", s.name, err))
		}
		fmt.Printf("\nThe suite took %v.\n", time.Since(started).Round(time.Second))
	}
	return errors.Join(failures...)
}
