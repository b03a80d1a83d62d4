package picture

import (
	"bufio"
	"context"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
)

// writeSVG streams the scene. It uses no style sheet or script, so a strict content security
// policy leaves the picture whole.
func (s scene) writeSVG(ctx context.Context, w io.Writer) error {
	c := &svgCanvas{sink: &sink{ctx: ctx, to: w}}
	c.out = bufio.NewWriterSize(c.sink, 32<<10)
	c.line(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img"`+
		` font-family="Helvetica,Arial,sans-serif" text-anchor="middle">`, s.size.X, s.size.Y)
	c.line(`<title>%s</title>`, escaped(s.title))
	s.draw(c)
	c.line(`</svg>`)
	return c.out.Flush()
}

type svgCanvas struct {
	*sink
	out     *bufio.Writer // keeps its first error for Flush
	defined int           // how many ids are in use
}

func (c *svgCanvas) line(format string, args ...any) {
	fmt.Fprintf(c.out, format+"\n", args...)
}

func (c *svgCanvas) fill(r image.Rectangle, ink color.NRGBA) {
	c.line(`<rect x="%d" y="%d" width="%d" height="%d" %s/>`, r.Min.X, r.Min.Y, r.Dx(), r.Dy(), fillAttributes(ink))
}

func (c *svgCanvas) write(l label) {
	c.line(`<text x="%d" y="%d" font-size="%d" %s>%s</text>`,
		l.centre.X, l.baseline(), l.size, fillAttributes(l.color), escaped(l.text))
}

// A stamp is defined at its first use, so a small picture carries none that it does not need.
func (c *svgCanvas) cut(shapes ...shape) stamp {
	var id string
	return func(at image.Point) {
		if id == "" {
			id = c.define(shapes)
		}
		c.line(`<use href="#%s" x="%d" y="%d"/>`, id, at.X, at.Y)
	}
}

func (c *svgCanvas) define(shapes []shape) (id string) {
	c.line(`<defs>`)
	var paths strings.Builder
	for _, s := range shapes {
		fmt.Fprintf(&paths, `<path d="%s" %s/>`, s.outline.path(), c.paint(s))
	}
	id = c.newID()
	c.line(`<g id="%s">%s</g>`, id, &paths)
	c.line(`</defs>`)
	return id
}

// paint returns the attributes that fill s, having defined what they refer to.
func (c *svgCanvas) paint(s shape) string {
	if !s.shines() {
		return fillAttributes(s.color)
	}
	id := c.newID()
	c.line(`<radialGradient id="%s" cx="%g" cy="%g" r="%g">`+
		`<stop stop-color="%s"/><stop offset="1" stop-color="%s"/></radialGradient>`,
		id, sheenX, sheenY, sheenReach, hex(s.sheen), hex(s.color))
	return fmt.Sprintf(`fill="url(#%s)"`, id)
}

func (c *svgCanvas) newID() string {
	c.defined++
	return fmt.Sprint("s", c.defined)
}

func fillAttributes(ink color.NRGBA) string {
	if ink.A == 0xff {
		return fmt.Sprintf(`fill="%s"`, hex(ink))
	}
	return fmt.Sprintf(`fill="%s" fill-opacity="%.2g"`, hex(ink), float64(ink.A)/0xff)
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// escaped also replaces the characters that XML cannot hold at all.
func escaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}
