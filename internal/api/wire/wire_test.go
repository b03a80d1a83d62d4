package wire

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
)

// requireRefusal fails unless an error is the client's, and makes a valid document.
func requireRefusal(t *testing.T, err error) {
	t.Helper()
	p := problem.From(err)
	if document := Buffer(nil).Problem(p); p.Status >= 500 || p.Detail == "" || !jsontext.Value(document).IsValid() {
		t.Fatalf("%v became %s", err, document)
	}
}

// fuzzPosition requires of any body that it is refused clearly, or gives a board that survives every other spelling.
func fuzzPosition(t *testing.T, body []byte) {
	t.Helper()
	asked, err := DecodeTerritory(body, nil)
	if err != nil {
		requireRefusal(t, err)
		return
	}
	rows := asked.Board.Rows()
	array, _ := json.Marshal(map[string][]string{"board": rows})
	contest := fmt.Sprintf("2\r\n%d %d\r\n%s\r\n", len(rows), len(rows[0]), strings.Join(rows, "\r\n"))
	for _, spelling := range []string{string(array), contest, strings.ReplaceAll(contest, ".", " ")} {
		if again, err := DecodeTerritory([]byte(spelling), nil); err != nil || !slices.Equal(again.Board.Rows(), rows) {
			t.Fatalf("%q was misread: %v", spelling, err)
		}
	}
}

func FuzzBoard(f *testing.F) {
	for _, seed := range []string{`[".B","W+"]`, `" B\nW "`, `[[0,1],[2,-1]]`, `["B . W"],"point":[1,0],"dead":[[0,0]]`, `[null]`, `""`, `[[]]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, board string) { fuzzPosition(t, []byte(`{"board":`+board+"}")) })
}

func FuzzContestText(f *testing.F) {
	for _, seed := range []string{"1\n2 2\n.B\nW.\n0 0\n", "2\r\n2 3\r\n B\r\n\r\n", "2 1 2\nB W", "1\n1 1\n \n-1\n1e3", "2\n9 9\n", "\xff\xfe2\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(fuzzPosition)
}

func TestASmallBodyDoesNotGetTheMemoryOfALargeBoard(t *testing.T) {
	row := strings.Repeat(".", MaxBoardSide)
	for name, body := range map[string]string{
		"short rows":         `{"board":["` + row + `"` + strings.Repeat(`,"."`, MaxBoardSide-1) + "]}",
		"lines to be padded": "2\n1 4096\n" + strings.Repeat(" B\n", 16_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := DecodeTerritory([]byte(body), nil)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > 8<<20 {
			t.Errorf("%s: took %d bytes, with the error %v", name, taken, err)
		}
	}
}

func FuzzStake(f *testing.F) {
	for _, seed := range []string{`{"plot":[[0,0],[1,0],{"x":0,"y":1},[1,1.0]],"owner":"\u00e9"}`, `{"plot":[null],"Plot":1}`, `{"\ud800":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if stake, err := DecodeStake(body); err != nil {
			requireRefusal(t, err)
		} else if stake.Plot.Empty() || stake.Plot.LongestSide() < 1 {
			t.Fatalf("got %v", stake.Plot)
		}
	})
}

func FuzzTheQuickReaderAgreesWithTheDecoder(f *testing.F) {
	const plot = `"plot":[{"x":0,"y":-1}, [12,-1],[0,0],{ "x" : 12 ,"y":0}]`
	usual := "{" + plot + `,"owner":"a b~","asteroid":"",` + "\r\n\t" + `"override":true}`
	if !quickStake([]byte(usual), &stakeRequest{}) || !quickBatch([]byte(`{"claims":[`+usual+","+usual+"]}"), &batchRequest{}) {
		f.Fatal("the quick reader gives up on a usual stake")
	}
	for _, seed := range []string{
		usual, usual + ",", usual + "," + usual, "{" + plot + "," + plot + "}", "{" + plot + ",}", `{"override":false,"override":true}`,
		`{"plot":[[01,0],[0,0],[0,0],[0,0]]}`, `{"plot":[[-,1.5],[0,0],[0,0],[0,0]]}`, `{"owner":"\u0041"}`, `{"owner" "asteroid":"a"}`, `{"owner":"a`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stakes string) {
		agree(t, stakes, quickStake)
		agree(t, `{"claims":[`+stakes+"]}", quickBatch)
	})
}

func agree[T any](t *testing.T, body string, quick func([]byte, *T) bool) {
	t.Helper()
	var got, want T
	if err := decode([]byte(body), &want); quick([]byte(body), &got) && (err != nil || !reflect.DeepEqual(got, want)) {
		t.Errorf("%q: the quick reader has %+v, and the decoder %+v, %v", body, got, want, err)
	}
}

func FuzzWholeNumbersAreExact(f *testing.F) {
	for _, seed := range []string{"0", "-0.0", "2e0", "2.50e1", "250e-2", "0.001e3", "4503599627370496.1", "9223372036854775808", "-1e19", "1e-9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parts := decimal.FindStringSubmatch(text)
		if parts == nil || len(parts[4]) > 3 {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		want := Int(exact.Num().Int64())
		if !exact.Num().IsInt64() || want == absent {
			want = math.MaxInt64 * Int(exact.Sign())
		}
		if got, ok := parseInt(text); ok != exact.IsInt() || ok && got != want {
			t.Errorf("%s: got %d, %v", text, got, ok)
		}
	})
}
