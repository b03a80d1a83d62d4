// Command bench runs gridstake and some yardsticks on loopback, interleaved, and prints medians and ratios.
// It is a module of its own, which keeps the yardsticks' dependencies out of the product.
//
//	go run -C bench . [flags] [suite...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// A suite measures some of the targets.
type suite struct {
	name, about string
	run         func(*lab)
}

var suites = []suite{
	{"rush", "claims a second, against bare HTTP, PostgreSQL and Redis", rush},
	{"replicas", "claims a second on PostgreSQL", replicas},
	{"shapes", "decisions amid rings, strips and sorted plots", shapes},
	{"scale", "memory, start-up and reads at millions of claims", scale},
	{"territory", "large boards", territory},
	{"tiling", "a large tiling over HTTP", tiling},
}

func main() {
	log.SetFlags(0)
	l := &lab{}
	flag.IntVar(&l.rounds, "rounds", 5, "how often to run each contender, in turn")
	flag.DurationVar(&l.duration, "duration", 4*time.Second, "how long one run of wrk lasts, in whole seconds")
	flag.IntVar(&l.mostClaims, "claims", 10_000_000, "the size of the largest registry, at least 1000")
	flag.Usage = func() {
		log.Println("usage: go run -C bench . [flags] [suite...]")
		for _, s := range suites {
			log.Printf("  %-10s %s", s.name, s.about)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name) })
	if len(chosen) < flag.NArg() || l.rounds < 1 || l.duration < time.Second || l.mostClaims < 1000 {
		flag.Usage()
		os.Exit(2)
	}
	if err := l.run(chosen); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (l *lab) run(suites []suite) (err error) {
	var stop context.CancelFunc
	l.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer func() {
		cause := recover()
		if f, ok := cause.(failure); ok {
			err = f.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	defer l.setUp()()
	for _, s := range suites {
		fmt.Printf("\n## %s: %s\n\n| Measure | Result | Range | Target | Medians |\n| --- | --- | --- | --- | --- |\n", s.name, s.about)
		s.run(l)
	}
	return nil
}
