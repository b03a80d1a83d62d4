package api

import (
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"gridstake/internal/testonly/corpus"
	"gridstake/internal/testonly/servertest"
)

const (
	oneRegion = `{"width":5,"height":5,"territory":{"owner":"BLACK",` +
		`"points":[{"x":0,"y":0},{"x":0,"y":1},{"x":1,"y":0}]}}` + "\n"
	wholeBoard = `{"width":4,"height":2,"counts":{"black":2,"white":2,"none":0},` +
		`"territories":{"black":[{"x":0,"y":0},{"x":0,"y":1}],"white":[{"x":3,"y":0},{"x":3,"y":1}],"none":[]}}` + "\n"
	diamond = "..B..\n.B.B.\nB.W.B\n.W.W.\n..W..\n"
)

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestEverySpellingOfABoardGivesTheSameTerritory(t *testing.T) {
	s := start(t, Config{})
	equal(
		t,
		s.Post(t, "/territory", `{"board":["..B..",".B.B.","B.W.B",".W.W.","..W.."],"point":{"x":0,"y":1}}`, 200).Body,
		oneRegion,
	)
	equal(t, s.Post(t, "/territory", `{"board":[".BW.",".BW."]}`, 200).Body, wholeBoard)
	equal(t, s.Loose().Post(t, "/territory?point=0,1&format=JSON", "2\n5 5\n"+diamond, 200).Body, oneRegion)
	for _, body := range []string{
		`{"board":["+xo+","+XO+"]}`, `{"BOARD":[". b w .\r",".\tB\u00a0W . "],"point":null}`, `{"board":[" BW "," BW "]}`,
		`{"board":"\r\n.BW.\r\n.BW.\r\n  \r\n"}`, `{"board":" BW \n BW \n"}`, `{"board":".BW.\r.BW."}`,
		`{"board":[[0,1,2,0],[0,1.0,-1,0]]}`, utf16LE(`{"board":[".BW.",".BW."]}`),
		`{"board":["WBW.","WBWB"],"dead":[[0,1],{"x":3,"y":1}]}`,
		".BW.\n.BW.\n", " 2 . X O . 2\r\n 1 . X O . 1\r\n", utf16LE("$$ | . X O , |\n$$ | . X O . |"),
		`{"board":["  A B C D","2 . X O .","1 . X O ."]}`,
		`{"sgf":"(;SZ[4:2];B[ba];W[ca];B[bb];W[cb])"}`, "1 game follows.\n(;SZ[4:2]AB[ba:bb]AW[ca:cb])",
	} {
		equal(t, s.Loose().Post(t, "/territory", body, 200).Body, wholeBoard)
	}
	equal(t, s.Loose().Post(t, "/territory?dead=0,0", "(;SZ[4:2]AB[ba:bb]AW[ca:cb][aa])", 200).Body, wholeBoard)
	equal(t, s.Post(t, "/territory", `{"board":["B."],"point":{"x":0,"y":0}}`, 200).Body,
		`{"width":2,"height":1,"territory":{"owner":"NONE","points":[]}}`+"\n")
}

func TestContestTextByteForByte(t *testing.T) {
	s := start(t, Config{}).Loose()
	const whole = "BLACK:\n0 0\n0 1\nWHITE:\n3 0\n3 1\nNONE:\n"
	for body, want := range map[string]string{
		"1\n5 5\n" + diamond + "0 1\n":  "BLACK\n0 0\n0 1\n1 0\n",
		"1\n5 5\n" + diamond + "2 3":    "WHITE\n2 3\n",
		"1\n5 5\n" + diamond + "1 1\n":  "NONE\n",
		"1\n5 5\n" + diamond + "-1 1\n": "Invalid coordinate\n",
		"1\n5 5\n" + diamond + "1 5\n":  "Invalid coordinate\n",
		"1\n2 2\n  \n B\n0\n0\n":        "BLACK\n0 0\n0 1\n1 0\n",
		"2\n1 1\n.\n":                   "BLACK:\nWHITE:\nNONE:\n0 0\n",
		"2\n2 2\nB W\nW B\n":            "BLACK:\nWHITE:\nNONE:\n",
		"2\n3 2\n\n B\n\n":              "BLACK:\n0 0\n0 1\n0 2\n1 0\n1 2\nWHITE:\nNONE:\n",

		"2\n2 4\n.BW.\n.BW.\n": whole, "2 2 4\n.bw.\n.xo.": whole,
		"\uFEFF\r\n2\r\n2\t 4 \r\n\r\n. B W .\r\n. B W . \r\n\r\n": whole,
		"2\r2 4\r.BW.\r.BW.\r": whole, utf16LE("2\n2 4\n.BW.\n.BW.\n"): whole, "2\n2 4\n BW \n BW \n": whole,
		"2\n2 4\n\n BW\n BW\n\n": whole,
		"2\n2 4\n BW   \n BW \n": whole, "2\n2 4\n BW \n BW \n    \n": whole,
	} {
		response := s.Post(t, "/territory", body, 200)
		if response.Body != want || response.Header.Get("Content-Type") != "text/plain; charset=utf-8" {
			t.Errorf("%q: got %q as %s", body, response.Body, response.Header.Get("Content-Type"))
		}
	}
	equal(t, s.Post(t, "/territory?format=text", `{"board":["."],"point":[1,1]}`, 200).Body, "Invalid coordinate\n")
}

func TestTheFormatComesFromTheQueryThenAccept(t *testing.T) {
	s := start(t, Config{})
	for _, c := range []struct{ query, accept, want string }{
		{"", "*/*", "application/json"},
		{"", "text/html", "application/json"},
		{"", "text/plain", "text/plain; charset=utf-8"},
		{"", "application/json, text/plain, */*", "application/json"},
		{"", "*/*, image/svg+xml", "image/svg+xml"},
		{"", "text/plain;q=0.2, image/*;q=0.9", "image/png"},
		{"", "image/png;q=0", "application/json"},
		{"?format=svg", "image/png", "image/svg+xml"},
	} {
		response := s.With("Accept", c.accept).Post(t, "/territory"+c.query, `{"board":[".BW."],"point":{"x":0,"y":0}}`, 200)
		equal(t, response.Header.Get("Content-Type"), c.want)
		if _, err := png.Decode(strings.NewReader(response.Body)); (err == nil) != (c.want == "image/png") {
			t.Errorf("%v: decoding it as a PNG gave %v", c, err)
		}
	}
}

func TestABadBoardNamesItsError(t *testing.T) {
	const post = "POST /territory"
	wide := strings.Repeat(".", 4097)
	wantRejections(
		t,
		start(t, Config{}).Client,
		rejection{post, " ", 400, "malformed", "empty"},
		rejection{post, "hello", 400, "malformed", "hello"},
		rejection{post, ".BW..BW.", 400, "malformed", "--data-binary"},
		rejection{post, "22 4.BW..BW.", 400, "malformed", "--data-binary"},
		rejection{post, "$$ | . X O . |$$ | . X O . |", 400, "malformed", "--data-binary"},
		rejection{post, "   A B C 2 . X O 1 . X O", 400, "malformed", "--data-binary"},
		rejection{post, "[Header]\nSize=9\n[Data]\nEE,B1,1,0\n", 400, "malformed", ".gib|.ngf|.ugf|converted to SGF"},
		rejection{post, "2nd round\n9\nada 9K\n", 400, "malformed", ".ngf"},
		rejection{post, "\n.BW.\n.B?.\n", 422, "invalid", "line 3|row 2|'?'"},
		rejection{post, `{"board":["A B","2 . X","1 ? O"]}`, 422, "invalid", "row 2|x = 0"},
		rejection{post, "9x9.sgf", 400, "malformed", "9x9.sgf|@"},
		rejection{post, "./board.json", 400, "malformed", "board.json|@"},
		rejection{post, `'{"sgf":"(;SZ[5])","point":[0,0]}'`, 400, "malformed", "single quote"},
		rejection{post, `'{sgf:(;SZ[5]),point:[0,0]}'`, 400, "malformed", "JSON|single quote"},
		rejection{post, `"{\"sgf\":\"(;SZ[5])\",\"point\":[0,0]}"`, 400, "malformed", "JSON|only once"},
		rejection{post, `{&quot;sgf&quot;:&quot;(;SZ[5])&quot;}`, 400, "malformed", "JSON"},
		rejection{post, utf16LE("(;SZ[5])")[2:], 400, "malformed", "UTF-16|byte order mark"},
		rejection{post, "3\n.BW\n.BW\n.BW\n", 400, "malformed", "line 2|size"},
		rejection{post, "+----+\n| BW |\n| BW |\n+----+\n", 422, "invalid", "must be a dot"},
		rejection{post, "(;SZ[5])&point=0,0", 400, "malformed", "point|query"},
		rejection{
			post,
			"--b\r\nContent-Disposition: form-data; name=\"dead\"\r\n\r\n0,0\r\n--b\r\n\r\n(;SZ[5])",
			400,
			"malformed",
			"dead|query",
		},
		rejection{post, `{"board":[["B"]]}`, 400, "malformed", "/board/0/0|one string"},
		rejection{post, `{"board":"` + strings.ReplaceAll(diamond, "\n", "") + `"}`, 422, "invalid", "line break|curl -d"},
		rejection{post, `{"board":"  B\n\nW  "}`, 422, "invalid", "row 2"},
		rejection{post, `{"board":["B"],"dead":[[0,0],[]]}`, 422, "invalid", "/dead/1/x|missing"},
		rejection{
			post,
			`{"board":["B"],"dead":[` + strings.Repeat("[0,0],", 1<<20) + `[0,0]]}`,
			413,
			"too_large",
			"/dead|1048576",
		},
		rejection{post, "2\n3 3\n B\nB W\n", 422, "invalid", "row 3|missing"},
		rejection{post, "2\n3 5\n B \nB W\n W \n", 422, "invalid", "line 3|C is 5"},
		rejection{post, "2\n4096 4096\n B" + strings.Repeat("\n", 4096), 422, "invalid", "missing"},
		rejection{post, `{"board":7}`, 400, "malformed", "/board"},
		rejection{post, `{"board":[".",7]}`, 400, "malformed", "/board/1"},
		rejection{post, `{"board":["."],"x":0}`, 400, "malformed", "/x|board, sgf, dead, point"},
		rejection{post + "?point=0,0", `{"board":["."],"point":[0,0]}`, 400, "malformed", "point|repeated"},
		rejection{post, "(;B[aa", 400, "malformed", "SGF"},
		rejection{post, "(;B[aa];W[aa])", 422, "invalid", "move 2"},
		rejection{post, `{}`, 422, "invalid", "/board|missing"},
		rejection{post, `{"board":["."],"sgf":"(;)"}`, 422, "invalid", "/sgf|board"},
		rejection{post, `{"board":[]}`, 422, "invalid", "empty"},
		rejection{post, `{"board":[""]}`, 422, "invalid", "empty"},
		rejection{post, `{"board":["..","..","."]}`, 422, "invalid", "row 3|y = 2|1 points"},
		rejection{post, `{"board":"B \nB"}`, 422, "invalid", "row 2"},
		rejection{post, `{"board":["..",".é"]}`, 422, "invalid", "row 2|'é'|x = 1"},
		rejection{post, `{"board":["?.",".."]}`, 422, "invalid", "row 1|'?'|x = 0"},
		rejection{post, `{"board":[[0` + strings.Repeat(",0", 4096) + `]]}`, 413, "too_large", "4096"},
		rejection{post, "2\n1 1\n." + strings.Repeat("\n", 1<<16), 413, "too_large", "4096"},
		rejection{post, `{"board":[[0,3]]}`, 422, "invalid", "/board/0/1"},
		rejection{post, `{"board":["."],"point":{"x":0}}`, 422, "invalid", "/point/y|missing"},
		rejection{post, `{"board":["."],"point":[0,1]}`, 422, "invalid_coordinate", "Invalid coordinate: (0, 1)"},
		rejection{post, `{"board":["."],"dead":[[0,0]]}`, 422, "invalid", "dead|(0, 0)|no stone"},
		rejection{post + "?dead=0,0,1", "(;)", 422, "invalid", "dead|3 numbers"},
		rejection{post + "?format=json", "1\n1 1\n.\n1 1\n", 422, "invalid_coordinate", "Invalid coordinate"},
		rejection{post + "?format=gif", `{"board":["."]}`, 422, "invalid", "format|gif"},
		rejection{post, "3\n1 1\n.\n", 422, "invalid", "Q"},
		rejection{post, "2\n0 1\n", 422, "invalid", "empty"},
		rejection{post, "2\n1 x\n.\n", 400, "malformed", "line 2|C"},
		rejection{post, "2\n1 1 1\n.\n", 400, "malformed", "line 2"},
		rejection{post, "2\n2 2\n..\n", 422, "invalid", "row 2|missing"},
		rejection{post, "2\n1 2\n..\n..\n", 422, "invalid", "line 4"},
		rejection{post, "2\n2 2\n..\n...\n", 422, "invalid", "line 4|row 2|C is 2"},
		rejection{post, "2\n2 2\nBW\nB\n", 422, "invalid", "line 4|row 2"},
		rejection{post, "1\n1 1\n.\n", 400, "malformed", "ends before X Y"},
		rejection{post, "1\n1 1\n.\n0 0\n0 0\n", 400, "malformed", "line 5"},
		rejection{post, "2\n4097 1\n", 413, "too_large", "4096"},
		rejection{post, `{"board":["` + wide + `"]}`, 413, "too_large", "4096"},
		rejection{post, toJSON(map[string]any{"board": strings.Split(wide, "")}), 413, "too_large", "4096"},
		rejection{post + "?format=svg", "2\n257 257\n" + strings.Repeat(wide[:257]+"\n", 257), 413, "too_large", "256 x 256"},
	)
}

func TestTheLargestBoardIsAnswered(t *testing.T) {
	rows := strings.Repeat(strings.Repeat("B", 4096)+"\n", 4095) + strings.Repeat("B", 4095) + ".\n"
	response, err := start(t, Config{}).Try(http.MethodPost, "/territory", "2\n4096 4096\n"+rows)
	if response.Body != "BLACK:\n4095 4095\nWHITE:\nNONE:\n" {
		t.Errorf("got %.200q, %v", response.Body, err)
	}
}

func TestTheExercismCases(t *testing.T) {
	type pairs = [][2]int
	var suite struct {
		Cases []struct {
			Description string
			Input       struct {
				Board []string
				X, Y  *int
			}
			Expected struct {
				Error, Owner                                             string
				Territory, TerritoryBlack, TerritoryWhite, TerritoryNone pairs
			}
		}
	}
	if err := json.Unmarshal(corpus.Read(t, "go/exercism-go-counting.json"), &suite); err != nil ||
		len(suite.Cases) != 11 {
		t.Fatal(len(suite.Cases), err)
	}
	s := start(t, Config{})
	for _, c := range suite.Cases {
		body := map[string]any{"board": c.Input.Board}
		if c.Input.X != nil {
			body["point"] = map[string]*int{"x": c.Input.X, "y": c.Input.Y}
		}
		if c.Expected.Error != "" {
			wantRejections(t, s.Client, rejection{"POST /territory", toJSON(body), 422, "invalid_coordinate", c.Expected.Error})
			continue
		}
		got := servertest.Decode[struct {
			Territory struct {
				Owner  string
				Points []servertest.Point
			}
			Territories struct{ Black, White, None []servertest.Point }
		}](t, s.Post(t, "/territory", toJSON(body), 200))
		want, brackets := c.Expected, strings.NewReplacer("{", "[", "}", "]")
		equal(
			t,
			brackets.Replace(
				fmt.Sprint(
					got.Territory.Owner,
					got.Territory.Points,
					got.Territories.Black,
					got.Territories.White,
					got.Territories.None,
				),
			),
			fmt.Sprint(want.Owner, want.Territory, want.TerritoryBlack, want.TerritoryWhite, want.TerritoryNone),
		)
	}
}

func TestARecordsMarkedDeadStonesAreLifted(t *testing.T) {
	s := start(t, Config{}).Loose()
	const record = "(;SZ[5:1]AB[ca]AW[aa][da]TB[aa:ba])"
	for query, want := range map[string]string{"": `"counts":{"black":2,`, "?dead=": `"counts":{"black":0,`} {
		if got := s.Post(t, "/territory"+query, record, 200).Body; !strings.Contains(got, want) {
			t.Errorf("%q: no %s in %s", query, want, got)
		}
	}
}
