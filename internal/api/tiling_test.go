package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestTilesComeInTheContractsOrder(t *testing.T) {
	file, err := os.ReadFile("../engine/tiling/testdata/order.jsonl")
	if err != nil || len(file) == 0 {
		t.Fatal(err)
	}
	s := start(t, Config{})
	for line := range bytes.Lines(file) {
		var want struct {
			Size   int
			Defect json.RawMessage
			Tiles  [][3]any
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		got := servertest.Decode[struct {
			Tiles []struct {
				X, Y int
				Gap  string
			}
			Count int
		}](t, s.Post(t, "/tiling", fmt.Sprintf(`{"size":%d,"defect":%s}`, want.Size, want.Defect), 200))
		equal(
			t,
			strings.NewReplacer("{", "[", "}", "]").Replace(fmt.Sprint(got.Count, got.Tiles)),
			fmt.Sprint(len(want.Tiles), want.Tiles),
		)
	}
}

func TestTheFormsOfATiling(t *testing.T) {
	s := start(t, Config{})
	for body, want := range map[string]string{
		`{"k":0,"defect":{"x":0,"y":0}}`: `{"width":1,"height":1,` +
			`"defect":{"x":0,"y":0},"tiles":[],"count":0}`,
		`{"width":2,"height":3,"window":{"x":9,"y":0,"width":1,"height":1}}`: `{"width":2,"height":3,` +
			`"window":{"x":2,"y":0,"width":0,"height":0},"tiles":[],"count":0}`,
		`{"k":52,"defect":{"x":0,"y":0},"window":{"x":-5,"y":-5,"width":7,"height":6}}`: `{"width":4503599627370496,` +
			`"height":4503599627370496,` +
			`"defect":{"x":0,"y":0},"window":{"x":0,"y":0,"width":2,"height":1},` +
			`"tiles":[{"x":0,"y":0,"gap":"top-left"}],"count":1}`,
	} {
		equal(t, s.Post(t, "/tiling", body, 200).Body, want+"\n")
	}
	const four = `{"size":4,"defect":{"x":0,"y":0}}`
	equal(t, s.Post(t, "/tiling?format=text", four, 200).Body, "0 2 3 3\n2 2 1 3\n4 1 1 5\n4 4 5 5\n")
	equal(
		t,
		s.Post(
			t,
			"/tiling?format=text",
			`{"size":4,"defect":{"x":0,"y":0},"window":{"x":2,"y":1,"width":2,"height":2}}`,
			200,
		).Body,
		"1 2\n1 3\n",
	)
	equal(t, strings.Contains(s.Post(t, "/tiling?format=svg", four, 200).Body, "</svg>"), true)
	if _, err := png.Decode(strings.NewReader(s.Post(t, "/tiling?format=png", four, 200).Body)); err != nil {
		t.Error(err)
	}
}

func TestABadTilingNamesItsCause(t *testing.T) {
	const post = "POST /tiling"
	wantRejections(
		t,
		start(t, Config{}).Client,
		rejection{post, `{"size":"4"}`, 400, "malformed", "/size"},
		rejection{post, `{"size":4503599627370495.5}`, 400, "malformed", "/size|whole"},
		rejection{post, `{}`, 422, "invalid", "size, k, or width and height"},
		rejection{post, `{"size":0}`, 422, "invalid", "/size|at least 1"},
		rejection{post, `{"k":-1}`, 422, "invalid", "/k"},
		rejection{post, `{"size":1,"k":0}`, 422, "invalid", "/size|together with k"},
		rejection{post, `{"width":6}`, 422, "invalid", "/height|missing"},
		rejection{post, `{"size":6,"window":{"x":0,"y":0,"width":0,"height":1}}`, 422, "invalid", "/window/width"},
		rejection{post, `{"size":4,"defect":{"y":0}}`, 422, "invalid", "/defect/x"},
		rejection{post, `{"size":4,"defect":[4,0]}`, 422, "invalid_coordinate", "Invalid coordinate|(4, 0)"},
		rejection{
			post + "?format=png",
			`{"size":6,"window":{"x":6,"y":0,"width":1,"height":1}}`,
			422,
			"invalid_coordinate",
			"window",
		},
		rejection{post, `{"k":4}`, 422, "untileable", "give a defect"},
		rejection{post, `{"size":5,"defect":[1,0]}`, 422, "untileable", "5 x 5"},
		rejection{post, `{"k":53,"defect":[0,0]}`, 413, "too_large", "2^52"},
		rejection{post, `{"k":1e30,"defect":[0,0]}`, 413, "too_large", "2^52"},
		rejection{post, `{"k":52,"defect":[0,0]}`, 413, "too_large", "4096 x 4096|window"},
		rejection{post, `{"width":4098,"height":4096}`, 413, "too_large", "4096 x 4096|window"},
		rejection{post + "?format=text", `{"size":1026}`, 413, "too_large", "1024 x 1024|window"},
		rejection{post + "?format=svg", `{"size":258}`, 413, "too_large", "256 x 256|window"},
		rejection{post + "?format=png", `{"width":4098,"height":2}`, 413, "too_large", "4096|window"},
	)
}
