package endgame_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gridstake/internal/engine/board"
)

// BenchmarkAgainstGNUGo times us on every ending, and GNU Go right after us on a sample of them.
// One pass takes about a minute, so run it with -benchtime 1x.
func BenchmarkAgainstGNUGo(b *testing.B) {
	const stride = 8
	games, rival := endings(b), startGNUGo(b)
	var all, ours, theirs []time.Duration
	var ourTotal, theirTotal time.Duration
	theirExact := 0
	for b.Loop() {
		for i, game := range games {
			position, want := game.turned(0)
			took := timeEstimate(b, position)
			all = append(all, took)
			if i%stride != 0 {
				continue
			}
			rival.load(b, position)
			start := time.Now()
			dead := rival.deadStones(b, position.Height())
			ours, theirs = append(ours, took), append(theirs, time.Since(start))
			ourTotal, theirTotal = ourTotal+took, theirTotal+theirs[len(theirs)-1]
			theirExact += oneIf(slices.Equal(dead, want))
		}
	}

	speedup, worst := medianMs(theirs)/medianMs(ours), slices.Max(all).Seconds()*1000
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMs(theirs), "gnugo-sample-median-ms")
	b.ReportMetric(100*float64(theirExact)/float64(len(theirs)), "gnugo-sample-exact-%")
	b.ReportMetric(medianMs(ours), "sample-median-ms")
	b.ReportMetric(speedup, "times-faster")
	b.ReportMetric(theirTotal.Seconds()/ourTotal.Seconds(), "times-faster-in-total")
	b.ReportMetric(medianMs(all), "median-ms")
	b.ReportMetric(worst, "worst-ms")
	b.ReportMetric(worst/medianMs(all), "worst/median")
}

// timeEstimate takes the middle of three runs, so that a hiccup of the machine is not mistaken for a hard position.
func timeEstimate(b *testing.B, position *board.Board) time.Duration {
	b.Helper()
	var runs [3]time.Duration
	for i := range runs {
		start := time.Now()
		estimate(b, position)
		runs[i] = time.Since(start)
	}
	slices.Sort(runs[:])
	return runs[1]
}

func medianMs(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// gnuGo speaks the Go Text Protocol to one long-lived process, so that its start is not timed.
type gnuGo struct {
	commands  io.Writer
	responses *bufio.Scanner
	record    string // the file through which it is given positions
}

func startGNUGo(b *testing.B) *gnuGo {
	b.Helper()
	path, err := exec.LookPath("gnugo")
	if err != nil {
		// Debian keeps games off root's PATH.
		if path, err = exec.LookPath("/usr/games/gnugo"); err != nil {
			b.Skip("no gnugo to compare with: install it, or put it on PATH")
		}
	}
	cmd := exec.CommandContext(b.Context(), path, "--mode", "gtp")
	commands, err := cmd.StdinPipe()
	if err != nil {
		b.Fatal(err)
	}
	responses, err := cmd.StdoutPipe()
	if err != nil {
		b.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() }) // the benchmark's context has killed it
	return &gnuGo{commands, bufio.NewScanner(responses), filepath.Join(b.TempDir(), "position.sgf")}
}

// ask returns the words of the response.
func (g *gnuGo) ask(b *testing.B, command string) []string {
	b.Helper()
	if _, err := fmt.Fprintln(g.commands, command); err != nil {
		b.Fatal(err)
	}
	var words []string
	for g.responses.Scan() && g.responses.Text() != "" {
		words = append(words, strings.Fields(g.responses.Text())...)
	}
	if len(words) == 0 || words[0] != "=" {
		b.Fatalf("gnugo answered %q with %q", command, words)
	}
	return words[1:]
}

func (g *gnuGo) load(b *testing.B, position *board.Board) {
	b.Helper()
	stones := map[board.Color]string{}
	for p := range position.Points() {
		stones[position.At(p)] += fmt.Sprintf("[%c%c]", 'a'+p.X, 'a'+p.Y)
	}
	record := fmt.Sprintf("(;SZ[%d]AB%sAW%s)", position.Width(), stones[board.Black], stones[board.White])
	if err := os.WriteFile(g.record, []byte(record), 0o600); err != nil {
		b.Fatal(err)
	}
	g.ask(b, "loadsgf "+g.record)
}

func (g *gnuGo) deadStones(b *testing.B, height int) []board.Point {
	b.Helper()
	var dead []board.Point
	for _, vertex := range g.ask(b, "final_status_list dead") {
		row, err := strconv.Atoi(vertex[1:])
		if err != nil {
			b.Fatal(err)
		}
		dead = append(dead, board.Point{X: strings.IndexByte("ABCDEFGHJKLMNOPQRST", vertex[0]), Y: height - row})
	}
	slices.SortFunc(dead, board.Compare)
	return dead
}
