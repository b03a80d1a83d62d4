// Package corpus gives tests the outside data that is not part of this repository.
package corpus

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gridstake/internal/engine/board"
)

// Path returns where a file of the corpus is, such as "go/endings.jsonl". It skips the test if there is no corpus.
// The corpus is in $GRIDSTAKE_CORPUS, or else in shared/data beside the checkout.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("GRIDSTAKE_CORPUS")
	if dir == "" {
		_, thisFile, _, _ := runtime.Caller(0)
		dir = filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..", "shared", "data")
	}
	if _, err := os.Stat(dir); err != nil {
		tb.Skipf("no test corpus in %s: set GRIDSTAKE_CORPUS", dir)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Read returns a file of the corpus.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Lines decodes a file of the corpus that holds one JSON value a line.
func Lines[T any](tb testing.TB, name string) []T {
	tb.Helper()
	var values []T
	for line := range bytes.Lines(Read(tb, name)) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			tb.Fatalf("%s, line %d: %v", name, len(values)+1, err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		tb.Fatalf("%s is empty", name)
	}
	return values
}

// A Game is a line of one of the corpus's lists of games, each of which has some of these fields.
type Game struct {
	Name      string
	File      string `json:"sgf_file"`
	SGF       string // the record itself, in fox.jsonl
	HasMarkup bool   `json:"has_markup"`

	Board    []string
	Dead     [][2]int
	Rules    string
	Komi     float64
	Handicap int
	Captures board.Captures

	// KataGoAgrees is a model's label: KataGo finds the same dead stones as the players.
	KataGoAgrees bool `json:"katago_agrees"`

	Result          string
	Territory, Area []string
}

// DeadStones returns Dead as points. It is never nil, as to the scorer that would mean unknown.
func (g Game) DeadStones() []board.Point {
	dead := []board.Point{}
	for _, p := range g.Dead {
		dead = append(dead, board.Point{X: p[0], Y: p[1]})
	}
	return dead
}
