package boardwire

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/boardtext"
)

// requireRejection fails unless an error is the client's, and makes a valid document.
func requireRejection(t *testing.T, err error) {
	t.Helper()
	p := problem.From(err)
	if document := (claimwire.Viewer{}).AppendProblem(nil, p); p.Status >= 500 || p.Detail == "" ||
		!jsontext.Value(document).IsValid() {
		t.Fatalf("%v became %s", err, document)
	}
}

// fuzzPosition requires of any body that it is rejected clearly, or gives a board that survives every other spelling.
func fuzzPosition(t *testing.T, body []byte) {
	t.Helper()
	asked, err := DecodeTerritory(body, wire.Query{})
	if err != nil {
		requireRejection(t, err)
		return
	}
	rows := asked.Board.Rows()
	array, _ := json.Marshal(map[string][]string{"board": rows})
	contest := fmt.Sprintf("2\r\n%d %d\r\n%s\r\n", len(rows), len(rows[0]), strings.Join(rows, "\r\n"))
	for _, spelling := range []string{string(array), contest, strings.ReplaceAll(contest, ".", " ")} {
		if again, err := DecodeTerritory([]byte(spelling), wire.Query{}); err != nil ||
			!slices.Equal(again.Board.Rows(), rows) {
			t.Fatalf("%q was misread: %v", spelling, err)
		}
	}
}

func FuzzBoard(f *testing.F) {
	for _, seed := range []string{`[".B","W+"]`, `" B\nW "`, `[[0,1],[2,-1]]`, `["B . W"],"point":[1,0],"dead":[[0,0]]`,
		`[null]`, `""`, `[[]]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, board string) { fuzzPosition(t, []byte(`{"board":`+board+"}")) })
}

func FuzzContestText(f *testing.F) {
	for _, seed := range []string{"1\n2 2\n.B\nW.\n0 0\n", "2\r\n2 3\r\n B\r\n\r\n", "2 1 2\nB W", "1\n1 1\n \n-1\n1e3",
		"2\n9 9\n", "\xff\xfe2\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(fuzzPosition)
}

func TestASmallBodyDoesNotGetTheMemoryOfALargeBoard(t *testing.T) {
	row := strings.Repeat(".", boardtext.MaxSide)
	for name, body := range map[string]string{
		"short rows":         `{"board":["` + row + `"` + strings.Repeat(`,"."`, boardtext.MaxSide-1) + "]}",
		"lines to be padded": "2\n1 4096\n" + strings.Repeat(" B\n", 16_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := DecodeTerritory([]byte(body), wire.Query{})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > 8<<20 {
			t.Errorf("%s: took %d bytes, with the error %v", name, taken, err)
		}
	}
}
