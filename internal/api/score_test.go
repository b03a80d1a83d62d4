package api

import (
	"fmt"
	"image/png"
	"strings"
	"testing"

	"gridstake/internal/testonly/corpus"
	"gridstake/internal/testonly/servertest"
)

type count struct {
	Result     string
	Board      []string
	Captures   struct{ Black, White int }
	DeadSource string `json:"dead_source"`
}

func TestACountInFull(t *testing.T) {
	s := start(t, Config{})
	want := `{"result":"B+3.5","winner":"BLACK","margin":3.5,"count":"B+3.5",` +
		`"fill_dame":false,"result_after_fills":"B+3.5",` +
		`"rules":"japanese","komi":0.5,"handicap":0,"width":8,"height":4,` +
		`"board":["W..BW...","...BW...","...BW...","...BW..."],"captures":{"black":4,"white":1},` +
		`"dead":[{"x":0,"y":0}],"dead_source":"request",` +
		`"ownership":["bbb..www","bbb..www","bbb..www","bbb..www"],` +
		`"chains":[{"color":"WHITE","points":[{"x":0,"y":0}],"dead":true,"unsure":false},` +
		`{"color":"BLACK","points":[{"x":3,"y":0},{"x":3,"y":1},{"x":3,"y":2},{"x":3,"y":3}],"dead":false,"unsure":false},` +
		`{"color":"WHITE","points":[{"x":4,"y":0},{"x":4,"y":1},{"x":4,"y":2},{"x":4,"y":3}],"dead":false,"unsure":false}],` +
		`"black":{"territory":12,"stones":0,"prisoners":5,"compensation":0,"total":17},` +
		`"white":{"territory":12,"stones":0,"prisoners":1,"compensation":0.5,"total":13.5},` +
		`"open_points":[],"seki_points":[],"false_eyes":[],"forced_fills":[],"warnings":[]}` + "\n"
	body := `{"board":["W..BW...","...BW...","...BW...","...BW..."],` +
		`"rules":"japanese","komi":0.5,"handicap":0,"captures":{"black":4,"white":1},"dead":[{"x":0,"y":0}]}`
	equal(t, s.Post(t, "/territory/score", body, 200).Body, want)
	record := "(;SZ[8:4]RU[Chinese]KM[7.5]HA[2]AB[da:dd]AW[ea:ed][aa])"
	equal(
		t,
		s.Loose().Post(t, "/territory/score?rules=JP&komi=.5&handicap=0&captures=4,1&dead=0,0", record, 200).Body,
		want,
	)

	equal(t, strings.Contains(s.Post(t, "/territory/score?format=svg", body, 200).Body, ">B+3.5<"), true)
	equal(
		t,
		strings.Contains(
			s.Post(t, "/territory/score?format=svg", `{"board":[".BW."],"komi":0,"dead":[]}`, 200).Body,
			">Draw<",
		),
		true,
	)
	if _, err := png.Decode(strings.NewReader(s.Post(t, "/territory/score?format=png", body, 200).Body)); err != nil {
		t.Error(err)
	}
}

func TestUncountedPointsAreListedAndDrawn(t *testing.T) {
	s := start(t, Config{}).Loose()
	for board, want := range map[string]struct{ field, caption string }{
		".....O..\n....XO..\n....XO..":                               {`"open_points":[{"x":4,"y":0}]`, "open border"},
		".X.O.OX..\nXXXOOOX..\nOOOXXXX..\n..OOOOX..\n.....OX..":      {`"seki_points":[{"x":0,"y":0},{"x":4,"y":0}]`, "seki"},
		"...X.XO..\n...XXOO..\n...XOO...":                            {`"false_eyes":[{"x":4,"y":0}]`, "false eye"},
		"..X.O...\n..X.O...\n..XXXO..\n....XO..\n....XO..\n....XO..": {`"forced_fills":[{"x":5,"y":1}]`, "forced fill"},
	} {
		for query, text := range map[string]string{"": want.field, "&format=svg": want.caption} {
			if got := s.Post(t, "/territory/score?dead="+query, board, 200).Body; !strings.Contains(got, text) {
				t.Errorf("%q: no %s in %s", board, text, got)
			}
		}
	}
}

func TestThePictureShowsTheOutcomeAndWhatTheFillsChanged(t *testing.T) {
	s := start(t, Config{}).Loose()
	const resigned = "(;SZ[8:4]KM[0]RE[W+R]AB[db][eb:ed]AW[fa:fd])"
	svg := s.Post(t, "/territory/score?format=svg", resigned, 200).Body
	for _, want := range []string{">W+R<", ">count: B+", "enclosed by fills", "before fills: W+8"} {
		if !strings.Contains(svg, want) {
			t.Errorf("no %s in the picture", want)
		}
	}
	for _, request := range [][2]string{{"?fill_dame=false", resigned},
		{"", `{"fill_dame":false,"sgf":"` + resigned + `"}`}} {
		got := s.Post(t, "/territory/score"+request[0], request[1], 200).Body
		if !strings.HasPrefix(got, `{"result":"W+R","winner":"WHITE","margin":0,"count":"W+8","fill_dame":false,`) {
			t.Errorf("%s: got %s", request, got)
		}
	}
}

func TestWhereTheDeadStonesComeFrom(t *testing.T) {
	s := start(t, Config{}).Loose()
	const bare, marked = "(;SZ[7]AB[da:dg]AW[ea:eg][aa])", "(;SZ[7]AB[da:dg]AW[ea:eg][aa]TB[aa])"
	for _, c := range []struct{ query, body, want string }{
		{"", bare, "estimate"}, {"", marked, "markup"}, {"?dead=", marked, "request"},
		{"", "(;SZ[7]AB[da:dg]C[see ?game=1&dead=0]", "estimate"}, // In a comment, that is no stray option.
		{"?estimate=False", bare, "none"}, {"?rules=tromp-taylor", bare, "none"},
		{"", `{"sgf":"` + marked + `","dead":[]}`, "request"}, {"", `{"sgf":"` + marked + `","dead":null}`, "markup"},
	} {
		equal(t, servertest.Decode[count](t, s.Post(t, "/territory/score"+c.query, c.body, 200)).DeadSource, c.want)
	}
}

func TestABadGameNamesItsError(t *testing.T) {
	const post = "POST /territory/score"
	wantRejections(t, start(t, Config{}).Client,
		rejection{post, `{"board":["B"],"komi":"6.5"}`, 400, "malformed", "/komi|number"},
		rejection{post, `{"board":["B"],"point":[0,0]}`, 400, "malformed", "/point"},
		rejection{post + "?komi=NaN", "(;)", 400, "malformed", "komi"},
		rejection{post, "(;SZ[9];B[aa])&komi=7.5", 400, "malformed", "?komi="},
		rejection{post, "(;SZ[9];B[aa]&komi=7.5", 400, "malformed", "?komi="},
		rejection{post, `'{"rules":"japanese (x)","komi":20,"sgf":"(;SZ[9])"}'`, 400, "malformed", "JSON"},
		rejection{post, `({"komi":20,"sgf":"(;SZ[9])"})`, 400, "malformed", "JSON"},
		rejection{post, "title=(x)&komi=20&(;SZ[9])", 400, "malformed", "?komi="},
		rejection{post + "?estimate=maybe", "(;)", 400, "malformed", "estimate"},
		rejection{post + "?rules=french", "(;)", 422, "invalid", "rules|japanese|french"},
		rejection{post + "?handicap=-1", "(;)", 422, "invalid", "query parameter handicap"},
		rejection{post, "(;HA[2705])", 422, "invalid", "HA|2704|give handicap"},
		rejection{post, "(;KM[-10001])", 422, "invalid", "KM|10000|give komi"},
		rejection{post, "(;RE[\xba\xda\xca\xa4])", 422, "invalid", "RE|encoding|UTF-8"},
		rejection{post, "(;RU[\xd6\xd0\xb9\xfa])", 422, "invalid", "RU|encoding|UTF-8"},
		rejection{post + "?format=text", "(;)", 422, "invalid", "format"},
		rejection{post, `{"board":["B"],"captures":{"black":1}}`, 422, "invalid", "/captures/white"},
		rejection{post, `{"board":["B."],"dead":[[1,0]]}`, 422, "invalid", "(1, 0)"},
		rejection{post, `{"board":["B."],"dead":[[2,0]]}`, 422, "invalid_coordinate", "(2, 0)"},
		rejection{post, `{"board":["` + strings.Repeat(".", 53) + `"]}`, 413, "too_large", "52"},
		rejection{post, "(;C[" + strings.Repeat("x", 4<<20) + "])", 413, "too_large", "4 MiB"},
	)
}

func TestRealRecordsScoreOverHTTP(t *testing.T) {
	if testing.Short() {
		t.Skip("it scores 200 records")
	}
	s := start(t, Config{}).Loose()
	for _, game := range corpus.Lines[corpus.Game](t, "go/games.jsonl") {
		query := "?dead=" + strings.Join(
			strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprint(game.Dead))),
			",",
		)
		if game.HasMarkup {
			query = ""
		}
		got := servertest.Decode[count](t, s.Post(t, "/territory/score"+query, string(corpus.Read(t, "go/"+game.File)), 200))
		equal(
			t,
			fmt.Sprint(game.File, got.Result, got.Board, got.Captures),
			fmt.Sprint(game.File, game.Result, game.Board, game.Captures),
		)
	}
}
