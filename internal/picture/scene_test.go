package picture

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/tiling"
)

// A drawing is one of the package's four functions, with its subject filled in.
type drawing func(context.Context, io.Writer) error

func (d drawing) bytes(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := d(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func (d drawing) pixels(t *testing.T) image.Image {
	t.Helper()
	pixels, err := png.Decode(bytes.NewReader(d.bytes(t)))
	if err != nil {
		t.Fatal(err)
	}
	return pixels
}

func colorAt(pixels image.Image, p image.Point) color.NRGBA {
	return color.NRGBAModel.Convert(pixels.At(p.X, p.Y)).(color.NRGBA)
}

// An element is a node of an SVG document.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
	Text       string     `xml:",chardata"`
}

// document parses the SVG, and fails the test if it has anything that a strict policy would block.
func (d drawing) document(t *testing.T) element {
	t.Helper()
	var root element
	if err := xml.Unmarshal(d.bytes(t), &root); err != nil {
		t.Fatal(err)
	}
	allowed := strings.Fields("title defs g path rect use text radialGradient stop")
	for _, e := range root.find("") {
		if !slices.Contains(allowed, e.XMLName.Local) || e.attribute("style") != "" {
			t.Fatalf("the SVG has %v with %v", e.XMLName, e.Attributes)
		}
	}
	return root
}

// find returns the descendants that have a name, or all of them for "".
func (e element) find(name string) []element {
	var found []element
	for _, child := range e.Children {
		if name == "" || child.XMLName.Local == name {
			found = append(found, child)
		}
		found = append(found, child.find(name)...)
	}
	return found
}

func (e element) attribute(name string) string {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e element) position(t *testing.T) image.Point {
	t.Helper()
	x, errX := strconv.Atoi(e.attribute("x"))
	y, errY := strconv.Atoi(e.attribute("y"))
	if err := errors.Join(errX, errY); err != nil {
		t.Fatal(err)
	}
	return image.Pt(x, y)
}

// stamped returns the paths that the document puts at each origin, from the bottom up.
func (e element) stamped(t *testing.T) map[image.Point][]element {
	t.Helper()
	groups := map[string][]element{}
	for _, g := range e.find("g") {
		groups["#"+g.attribute("id")] = g.Children
	}
	paths := map[image.Point][]element{}
	for _, use := range e.find("use") {
		group, defined := groups[use.attribute("href")]
		if !defined {
			t.Fatalf("%s is not defined", use.attribute("href"))
		}
		paths[use.position(t)] = append(paths[use.position(t)], group...)
	}
	return paths
}

func tilingDrawings(floor *tiling.Tiling, window tiling.Window) (svg, png drawing) {
	return func(ctx context.Context, w io.Writer) error { return TilingSVG(ctx, w, floor, window) },
		func(ctx context.Context, w io.Writer) error { return TilingPNG(ctx, w, floor, window) }
}

func gobanDrawings(g Goban) (svg, png drawing) {
	return func(ctx context.Context, w io.Writer) error { return GobanSVG(ctx, w, g) },
		func(ctx context.Context, w io.Writer) error { return GobanPNG(ctx, w, g) }
}

// A brokenWriter fails every write.
type brokenWriter struct{ writes int }

func (w *brokenWriter) Write([]byte) (int, error) {
	w.writes++
	return 0, io.ErrClosedPipe
}

func TestAFailedWriteOrAnEndedContextIsReturned(t *testing.T) {
	floor := mustTile(t, 64, 64, &tiling.Square{})
	tilingSVG, tilingPNG := tilingDrawings(floor, floor.Whole())
	gobanSVG, gobanPNG := gobanDrawings(Goban{Board: board.New(9, 9)})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for i, d := range []drawing{tilingSVG, tilingPNG, gobanSVG, gobanPNG} {
		var w brokenWriter
		if err := d(ended, &w); !errors.Is(err, context.Canceled) || w.writes != 0 {
			t.Errorf("drawing %d, cancelled: %v after %d writes", i, err, w.writes)
		}
		if err := d(t.Context(), &w); !errors.Is(err, io.ErrClosedPipe) || w.writes != 1 {
			t.Errorf("drawing %d, broken: %v after %d writes", i, err, w.writes)
		}
	}
}

// The window is endless for all practical purposes, so only stopping lets this test finish.
func TestATilingStopsAtAFailedWrite(t *testing.T) {
	floor := mustTile(t, 1<<30, 1<<30, &tiling.Square{})
	if err := TilingSVG(t.Context(), &brokenWriter{}, floor, floor.Whole()); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

func TestAGobanStopsWithinARowOfItsContextEnding(t *testing.T) {
	for _, side := range []int{100, 1000} {
		ctx, cancel := context.WithCancel(t.Context())
		asked := 0
		err := GobanPNG(ctx, io.Discard, Goban{Board: board.New(side, side), Owner: func(board.Point) board.Color {
			asked++
			cancel()
			return board.Black
		}})
		if !errors.Is(err, context.Canceled) || asked > side {
			t.Errorf("side %d: %v after %d points", side, err, asked)
		}
	}
}

func TestTheLargestPNGsAllocateUnder40MiB(t *testing.T) {
	floor := mustTile(t, 4096, 4096, &tiling.Square{})
	_, tiles := tilingDrawings(floor, floor.Whole())
	_, mosaic := gobanDrawings(Goban{Board: board.New(4096, 4096), Asked: &board.Point{}, Caption: []string{"NONE"}})
	_, fullColor := gobanDrawings(Goban{Board: board.New(256, 256), Caption: []string{"NONE"}})
	for name, d := range map[string]drawing{"tiles": tiles, "mosaic": mosaic, "full colour": fullColor} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := d(t.Context(), io.Discard); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if mib := (after.TotalAlloc - before.TotalAlloc) >> 20; mib >= 40 {
			t.Errorf("%s: %d MiB", name, mib)
		}
	}
}
