package picture

import (
	"image"
	"image/color"
	"testing"

	"gridstake/internal/engine/tiling"
)

func mustTile(t *testing.T, width, height int64, defect *tiling.Square) *tiling.Tiling {
	t.Helper()
	floor, err := tiling.New(width, height, defect)
	if err != nil {
		t.Fatal(err)
	}
	return floor
}

// tilesBySquare also holds the squares just outside the window, of the tiles that it cuts.
func tilesBySquare(floor *tiling.Tiling, w tiling.Window) map[tiling.Square]tiling.Tile {
	tiles := map[tiling.Square]tiling.Tile{}
	for tile := range floor.Tiles(w) {
		for _, s := range tile.Squares() {
			tiles[s] = tile
		}
	}
	return tiles
}

func TestTilingPNGShowsEverySquareAndEdge(t *testing.T) {
	const vast = tiling.MaxSide
	for name, c := range map[string]struct {
		floor        *tiling.Tiling
		window       tiling.Window
		pitch, grout int
	}{
		"small":   {mustTile(t, 8, 8, &tiling.Square{X: 5, Y: 2}), tiling.Window{Width: 8, Height: 8}, 64, 3},
		"clipped": {mustTile(t, 30, 9, nil), tiling.Window{X: -4, Y: 1, Width: 99, Height: 99}, 32, 2},
		"cut, near 2^52": {mustTile(t, vast, vast, &tiling.Square{}),
			tiling.Window{X: vast - 51, Y: vast - 9, Width: 48, Height: 6}, 20, 1},
		"finest outlines":  {mustTile(t, vast-1, 999, nil), tiling.Window{X: vast - 600, Y: 1, Width: 512, Height: 9}, 4, 1},
		"a pixel a square": {mustTile(t, 5000, 15, nil), tiling.Window{X: 1, Y: 1, Width: 4096, Height: 9}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			_, png := tilingDrawings(c.floor, c.window)
			pixels, w := png.pixels(t), c.floor.Clip(c.window)
			if got, want := pixels.Bounds().Max,
				image.Pt(int(w.Width)*c.pitch+c.grout, int(w.Height)*c.pitch+c.grout); got != want {
				t.Fatalf("the size is %v, want %v", got, want)
			}
			var outlinedSides []image.Point
			if c.grout > 0 {
				outlinedSides = []image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
			}
			tiles := tilesBySquare(c.floor, w)
			for s, tile := range tiles {
				if !w.Contains(s) {
					continue
				}
				ink := tileColors[c.floor.Color(tile)]
				middle := image.Pt(int(s.X-w.X)*c.pitch+c.pitch/2, int(s.Y-w.Y)*c.pitch+c.pitch/2)
				want := map[image.Point]color.NRGBA{middle: ink}
				for _, step := range outlinedSides {
					edge := middle.Add(step.Mul(c.pitch / 2))
					want[edge] = groutColor
					if next, ok := tiles[tiling.Square{X: s.X + int64(step.X), Y: s.Y + int64(step.Y)}]; ok && next == tile {
						want[edge] = ink
					}
				}
				for p, want := range want {
					if got := colorAt(pixels, p); got != want {
						t.Fatalf("square %v, pixel %v: got %v, want %v", s, p, got, want)
					}
				}
			}
		})
	}
}

func TestTheDefectIsMarked(t *testing.T) {
	for name, c := range map[string]struct {
		side   int64
		defect tiling.Square
		want   map[image.Point]color.NRGBA
	}{
		"by a cross": {4, tiling.Square{X: 1, Y: 2}, map[image.Point]color.NRGBA{
			{64 + 33, 128 + 33}: white, {64 + 23, 128 + 43}: white, {64 + 33, 128 + 10}: black,
		}},
		"by a ring where it is tiny": {1280, tiling.Square{X: 500, Y: 600}, map[image.Point]color.NRGBA{
			{500, 600}: black, {500 + 13, 600}: white, {500 + 16, 600}: black, {500, 600 - 19}: white,
		}},
	} {
		floor := mustTile(t, c.side, c.side, &c.defect)
		_, png := tilingDrawings(floor, floor.Whole())
		pixels := png.pixels(t)
		for p, want := range c.want {
			if got := colorAt(pixels, p); got != want {
				t.Errorf("%s: pixel %v is %v, want %v", name, p, got, want)
			}
		}
	}
}

func TestTilingSVGPlacesEveryTileExactlyNear2To52(t *testing.T) {
	const vast = tiling.MaxSide
	floor := mustTile(t, vast-3, vast, &tiling.Square{})
	w := tiling.Window{X: vast - 14, Y: vast - 8, Width: 10, Height: 7}
	outlines := [...]string{
		tiling.TopLeft:     "M128 128L3 128L3 67L67 67L67 3L128 3z",
		tiling.TopRight:    "M3 128L128 128L128 67L64 67L64 3L3 3z",
		tiling.BottomLeft:  "M128 3L3 3L3 64L67 64L67 128L128 128z",
		tiling.BottomRight: "M3 3L128 3L128 64L64 64L64 128L3 128z",
	}
	svg, _ := tilingDrawings(floor, w)
	document := svg.document(t)
	if got := document.attribute("viewBox"); got != "0 0 643 451" {
		t.Errorf("the viewBox is %q", got)
	}
	stamped := document.stamped(t)
	for tile := range floor.Tiles(w) {
		at := image.Pt(int(tile.X-w.X), int(tile.Y-w.Y)).Mul(64)
		paths := stamped[at]
		if len(paths) != 1 || paths[0].attribute("d") != outlines[tile.Gap] ||
			paths[0].attribute("fill") != hex(tileColors[floor.Color(tile)]) {
			t.Errorf("%v is drawn as %v", tile, paths)
		}
		delete(stamped, at)
	}
	if len(stamped) > 0 {
		t.Errorf("these are not tiles: %v", stamped)
	}
}

func TestAWindowOffTheBoardIsABlankPicture(t *testing.T) {
	svg, png := tilingDrawings(mustTile(t, 6, 6, nil), tiling.Window{X: 9, Y: 9, Width: 5, Height: 5})
	if got := colorAt(png.pixels(t), image.Point{}); got != groutColor {
		t.Errorf("the PNG shows %v", got)
	}
	if got := svg.document(t).stamped(t); len(got) > 0 {
		t.Errorf("the SVG shows %v", got)
	}
}
