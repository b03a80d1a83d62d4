package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gridstake/internal/land"
)

//go:embed load.lua
var loadScript []byte

func (b *bench) scriptPath() string { return filepath.Join(b.dir, "load.lua") }

// A load is the requests that wrk sends.
type load interface {
	// arguments are those of load.lua.
	arguments() []string
}

const (
	fieldSide   = 1_000_000 // so wide that nearly every stake is granted
	longestSide = 50
	owners      = 100_000
)

// stakes is a load of random plots.
type stakes struct {
	corners   land.Plot // where their top-left corners fall
	side      int32     // the longest that a side may be
	owners    int       // how many there are, from p1 on; with 0 a stake names none
	fields    string    // more JSON for each stake, starting with a comma
	tokenFile string    // a file with a bearer token, which others could see as an argument
	route     string    // stake, batch or transaction
	plots     int       // in each request

	countStatuses bool
}

// randomStakes is the load of a bare rush.
var randomStakes = stakes{
	corners: rectangle(0, 0, fieldSide, fieldSide), side: longestSide, owners: owners, route: "stake", plots: 1,
}

// together returns the load with several stakes in each request to another route.
func (s stakes) together(route string, plots int) stakes {
	s.route, s.plots = route, plots
	return s
}

func rectangle(x, y, width, height int32) land.Plot {
	return land.Span(land.Coord{X: x, Y: y}, land.Coord{X: x + width, Y: y + height})
}

func (s stakes) arguments() []string {
	return []string{
		"mode=" + s.route, fmt.Sprint("left=", s.corners.Min.X), fmt.Sprint("top=", s.corners.Min.Y),
		fmt.Sprint("width=", s.corners.Width()), fmt.Sprint("height=", s.corners.Height()), fmt.Sprint("side=", s.side),
		fmt.Sprint("owners=", s.owners), "fields=" + s.fields, "token_file=" + s.tokenFile,
		fmt.Sprint("plots=", s.plots), fmt.Sprint("statuses=", s.countStatuses),
	}
}

// posts is a load of one request, over and over.
type posts struct{ path, body string }

func (p posts) arguments() []string { return []string{"mode=post", "path=" + p.path, "body=" + p.body} }

// A wrkResult is what wrk measured.
type wrkResult struct {
	Responses float64
	Seconds   float64
	P99       float64 // milliseconds
	Rejected  float64 // responses with a status of 400 or above
	Broken    int     // connections that failed, and responses that came after the timeout
	Statuses  map[int]float64
}

func (t wrkResult) perSecond() float64 { return t.Responses / t.Seconds }

// startWrk loads a URL in the background, for some time. The function that it returns waits for that.
func (b *bench) startWrk(url string, connections int, duration time.Duration, what load) (wait func() wrkResult) {
	wrk := exec.CommandContext(b.ctx, "wrk", append([]string{
		"-t1", fmt.Sprint("-c", connections), fmt.Sprint("-d", int(duration.Seconds())), "--timeout=30",
		"-s", b.scriptPath(), url, "--", fmt.Sprint("seed=", rand.Int32()),
	}, what.arguments()...)...)
	var output strings.Builder
	wrk.Stdout, wrk.Stderr = &output, &output
	check(wrk.Start())
	return func() (t wrkResult) {
		err := wrk.Wait()
		check(b.ctx.Err())
		_, result, _ := strings.Cut(output.String(), "RESULT")
		if jsonErr := json.Unmarshal([]byte(result), &t); jsonErr != nil {
			failf("wrk: %w\n%s", cmp.Or(err, jsonErr), &output)
		}
		return t
	}
}

func requireResponses(t wrkResult) wrkResult {
	if t.Broken > 0 || t.Responses == 0 {
		failf("wrk got %v responses, and lost %d connections or requests", t.Responses, t.Broken)
	}
	return t
}
