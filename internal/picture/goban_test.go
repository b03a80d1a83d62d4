package picture

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
)

// Where sampler puts one of everything, in the top row.
const (
	blackStone = iota
	whiteStone
	deadBlack
	deadWhite
	blackTerritory
	whiteTerritory
	neutral
	inRegion
)

func sampler(side int) Goban {
	b := board.New(side, side)
	copy(
		b.Row(0),
		[]board.Color{blackStone: board.Black, whiteStone: board.White, deadBlack: board.Black, deadWhite: board.White},
	)
	owners := map[board.Point]board.Color{
		{X: blackStone}: board.White, // a live stone takes no mark
		{X: deadBlack}:  board.White, {X: deadWhite}: board.Black,
		{X: blackTerritory}: board.Black, {X: whiteTerritory}: board.White,
	}
	return Goban{
		Board:     b,
		Owner:     func(p board.Point) board.Color { return owners[p] },
		Highlight: func(p board.Point) bool { return p.X == inRegion && p.Y < 2 },
		Asked:     &board.Point{X: inRegion, Y: side - 1},
		Dead:      []board.Point{{X: deadBlack}, {X: deadWhite}, {X: -1}, {X: side, Y: side}},
	}
}

func lightness(c color.NRGBA) uint8 { return color.GrayModel.Convert(c).(color.Gray).Y }

func TestGobanPNGTellsEveryKindOfPointApart(t *testing.T) {
	for _, side := range []int{9, 100, 300, 1100} {
		g := sampler(side)
		_, png := gobanDrawings(g)
		pixels, d := png.pixels(t), newDiagram(g)
		// Off the lines and the mark, but on the stone.
		body := func(x int) color.NRGBA {
			return colorAt(pixels, d.pixel(board.Point{X: x}).Add(image.Pt(d.pitch/4, d.pitch/4)))
		}
		centre := func(x int) color.NRGBA { return colorAt(pixels, d.pixel(board.Point{X: x})) }

		darkToLight := []color.NRGBA{body(blackStone), body(deadBlack), body(neutral), body(deadWhite)}
		if !d.detailed() {
			darkToLight = []color.NRGBA{
				centre(blackStone), centre(blackTerritory), centre(neutral), centre(whiteTerritory), centre(whiteStone),
			}
		}
		for i := 1; i < len(darkToLight); i++ {
			if int(lightness(darkToLight[i]))-int(lightness(darkToLight[i-1])) < 12 {
				t.Errorf("side %d: these do not run from dark to light: %v", side, darkToLight)
			}
		}
		if lightness(centre(blackStone)) > 80 || lightness(centre(whiteStone)) < 230 {
			t.Errorf("side %d: the stones are %v and %v", side, centre(blackStone), centre(whiteStone))
		}
		if c := body(inRegion); c != regionColor && c != regionMosaicColor {
			t.Errorf("side %d: the region is %v", side, c)
		}
		marks := []color.NRGBA{centre(blackTerritory), centre(deadWhite), centre(whiteTerritory), centre(deadBlack)}
		if d.detailed() && !slices.Equal(marks, []color.NRGBA{black, black, white, white}) {
			t.Errorf("side %d: the marks are %v", side, marks)
		}
	}
}

func TestGobanPNGMarksUncountedPoints(t *testing.T) {
	for _, side := range []int{9, 52} {
		g := sampler(side)
		g.Open, g.Seki, g.FalseEyes = []board.Point{
			{X: neutral},
		}, []board.Point{
			{X: deadBlack},
		}, []board.Point{
			{X: deadWhite},
		}
		g.ForcedFills = []board.Point{{X: blackTerritory}}
		_, png := gobanDrawings(g)
		pixels, d := png.pixels(t), newDiagram(g)
		for x, want := range map[int]color.NRGBA{neutral: openColor, deadBlack: sekiColor, deadWhite: falseEyeColor,
			blackTerritory: forcedFillColor} {
			if got := colorAt(pixels, d.pixel(board.Point{X: x})); got != want {
				t.Errorf("side %d: the mark at x = %d is %v, want %v", side, x, got, want)
			}
		}
	}
}

func TestGobanPNGBordersTheRegionAndRingsTheAskedPoint(t *testing.T) {
	g := sampler(9)
	_, png := gobanDrawings(g)
	pixels, d := png.pixels(t), newDiagram(g)
	top := d.pixel(board.Point{X: inRegion})
	for name, c := range map[string]struct {
		at   image.Point
		want color.NRGBA
	}{
		"the outside of the region": {top.Add(image.Pt(10, -24)), regionBorderColor},
		"between two of its points": {top.Add(image.Pt(10, 24)), regionColor},
		"the ring":                  {d.pixel(*g.Asked).Add(image.Pt(11, -11)), askedColor},
	} {
		if got := colorAt(pixels, c.at); got != c.want {
			t.Errorf("%s is %v, want %v", name, got, c.want)
		}
	}
}

func TestGobanSVGStampsEachPoint(t *testing.T) {
	g := sampler(9)
	svg, _ := gobanDrawings(g)
	document, d := svg.document(t), newDiagram(g)
	gradients := map[string]string{}
	for _, gradient := range document.find("radialGradient") {
		gradients["url(#"+gradient.attribute("id")+")"] = gradient.Children[1].attribute("stop-color")
	}
	stamped := document.stamped(t)
	for p, want := range map[board.Point]color.NRGBA{
		{X: blackStone}: materials[board.Black].body, {X: whiteStone}: materials[board.White].body,
		{X: deadBlack}: white, {X: deadWhite}: black, {X: blackTerritory}: black, {X: whiteTerritory}: white,
		{X: inRegion}: regionColor, *g.Asked: askedColor, {X: 4, Y: 4}: lineColor,
	} {
		paths := stamped[d.pixel(p)]
		if len(paths) == 0 {
			t.Fatalf("nothing is on %v", p)
		}
		fill := paths[len(paths)-1].attribute("fill")
		if got := cmp.Or(gradients[fill], fill); got != hex(want) {
			t.Errorf("the top of %v is %s, want %s", p, got, hex(want))
		}
	}
	if got := stamped[d.pixel(board.Point{X: deadBlack})][0].attribute("fill-opacity"); got != "0.45" {
		t.Errorf("a dead stone's opacity is %q", got)
	}
	if got := stamped[d.pixel(board.Point{X: neutral})]; got != nil {
		t.Errorf("a neutral point has %v", got)
	}
}

func TestCoordinatesCountFromZeroBesideTheirLines(t *testing.T) {
	for _, c := range []struct{ columns, rows, step int }{{1, 1, 1}, {19, 13, 1}, {100, 7, 5}, {3, 256, 10}} {
		g := Goban{Board: board.New(c.columns, c.rows)}
		svg, _ := gobanDrawings(g)
		d := newDiagram(g)
		var columns, rows []int
		for _, text := range svg.document(t).find("text") {
			n, err := strconv.Atoi(text.Text)
			at, line := text.position(t), d.pixel(board.Point{X: n, Y: n})
			switch {
			case err != nil || !at.In(d.wood) || at.In(d.field):
				t.Errorf("%+v: %q is at %v", c, text.Text, at)
			case at.X == line.X && at.Y < d.field.Min.Y:
				columns = append(columns, n)
			case at.X < d.field.Min.X && at.Y > line.Y && at.Y < line.Y+d.fontSize/2:
				rows = append(rows, n)
			}
		}
		every := func(limit int) (numbers []int) {
			for n := 0; n < limit; n += c.step {
				numbers = append(numbers, n)
			}
			return numbers
		}
		if !slices.Equal(columns, every(c.columns)) || !slices.Equal(rows, every(c.rows)) {
			t.Errorf("%+v: columns %v, rows %v", c, columns, rows)
		}
	}
}

func TestStarPointsFollowCustom(t *testing.T) {
	for side, want := range map[int]string{
		4:  "",
		5:  "2,2",
		9:  "2,2 2,6 4,4 6,2 6,6",
		13: "3,3 3,9 6,6 9,3 9,9",
		19: "3,3 3,9 3,15 9,3 9,9 9,15 15,3 15,9 15,15",
	} {
		var got []string
		for _, p := range slices.SortedFunc(slices.Values(starPoints(side, side)), board.Compare) {
			got = append(got, strconv.Itoa(p.X)+","+strconv.Itoa(p.Y))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("side %d: got %v, want %s", side, got, want)
		}
	}
}

func TestACaptionIsOnlyEverText(t *testing.T) {
	svg, _ := gobanDrawings(Goban{Board: board.New(2, 2), Caption: []string{`</text><script>"&'%d`, "a\x00\xffé"}})
	texts := svg.document(t).find("text")
	got := []string{texts[len(texts)-2].Text, texts[len(texts)-1].Text}
	if want := []string{`</text><script>"&'%d`, "a\uFFFD\uFFFDé"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongCaptionFitsBelowASmallBoard(t *testing.T) {
	g := Goban{Board: board.New(1, 1), Caption: []string{"Japanese rules, komi 6.5, handicap 9"}}
	_, png := gobanDrawings(g)
	pixels := png.pixels(t)
	plaque := pixels.Bounds()
	plaque.Min.Y = newDiagram(g).wood.Max.Y
	var inked image.Rectangle
	for y := plaque.Min.Y; y < plaque.Max.Y; y++ {
		for x := range plaque.Max.X {
			if colorAt(pixels, image.Pt(x, y)) != plaqueColor {
				inked = inked.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if !inked.In(plaque.Inset(5)) || inked.Dx() < plaque.Dx()/2 {
		t.Errorf("the text covers %v of %v", inked, plaque)
	}
}
