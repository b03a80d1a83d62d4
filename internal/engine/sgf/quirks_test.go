package sgf_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
)

// A quirk is a tiny record in a form that some server or editor writes, with its model-labelled answer.
type quirk struct {
	File, Note string
	Board      []string
	Captures   board.Captures
	Komi       float64
	Error      bool

	data []byte
}

func quirks(tb testing.TB) []quirk {
	tb.Helper()
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("testdata", "quirks", name))
		if err != nil {
			tb.Fatal(err)
		}
		return data
	}
	var all []quirk
	for line := range bytes.Lines(read("expected.jsonl")) {
		var q quirk
		if err := json.Unmarshal(line, &q); err != nil {
			tb.Fatal(err)
		}
		q.data = read(q.File)
		all = append(all, q)
	}
	return all
}

func TestQuirks(t *testing.T) {
	for _, q := range quirks(t) {
		t.Run(q.File, func(t *testing.T) {
			record, err := sgf.Read(q.data)
			if q.Error {
				if !errors.Is(err, sgf.ErrMalformed) && !errors.Is(err, sgf.ErrInvalid) {
					t.Fatalf("%s: got error %v", q.Note, err)
				}
				return
			}
			if err != nil {
				t.Fatalf("%s: %v", q.Note, err)
			}
			if sgf.Index(q.data) < 0 {
				t.Error("not detected as SGF")
			}
			if got := record.Board.Rows(); !slices.Equal(got, q.Board) {
				t.Errorf("%s: board %q, want %q", q.Note, got, q.Board)
			}
			if record.Captures != q.Captures || *record.Komi != q.Komi {
				t.Errorf("%s: captures %v and komi %v, want %v and %v", q.Note, record.Captures, *record.Komi, q.Captures, q.Komi)
			}
		})
	}
}
