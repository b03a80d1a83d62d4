package claimwire

import (
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"gridstake/internal/api/wire"
	"gridstake/internal/land"
)

const csvHeader = "id,asteroid,owner,ref,x,y,width,height,staked_at,expires_at,wkt\r\n"

// WriteCSV streams claims as RFC 4180 describes.
func (v Viewer) WriteCSV(w io.Writer, claims iter.Seq[land.Claim]) (err error) {
	b := wire.NewChunk().Raw(csvHeader)
	for claim := range claims {
		claim.Owner, claim.Ref, _ = v.redact(&claim)
		if b, err = appendRow(b, &claim).Spill(w); err != nil {
			return err
		}
	}
	return b.Flush(w)
}

func appendRow(b wire.Buffer, c *land.Claim) wire.Buffer {
	b = b.Int(int64(c.ID))
	for _, text := range [...]string{c.Asteroid, c.Owner, c.Ref} {
		b = appendCell(b.Raw(","), text)
	}
	for _, n := range [...]int32{c.Plot.Min.X, c.Plot.Min.Y, c.Plot.Width(), c.Plot.Height()} {
		b = b.Raw(",").Int(int64(n))
	}
	b = b.Raw(",").BareTime(c.StakedAt).Raw(",")
	if c.IsHold() {
		b = b.BareTime(c.ExpiresAt)
	}
	return appendPolygon(b.Raw(`,"`), c.Plot).Raw("\"\r\n")
}

// formulaStarts are the characters with which a spreadsheet's formula can begin, and their full-width forms.
const formulaStarts = "=+-@＝＋－＠"

// appendCell appends a user's text so that a spreadsheet takes it as one cell, and not as a formula.
// It looks past any apostrophes at the start, so that a reader can tell the one that it adds from those of the text.
// Unlike encoding/csv it always quotes, because many spreadsheets also split at semicolons.
func appendCell(b wire.Buffer, text string) wire.Buffer {
	if text == "" {
		return b
	}
	b = b.Raw(`"`)
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "'")); strings.ContainsRune(formulaStarts, first) {
		b = b.Raw("'")
	}
	return b.Raw(strings.ReplaceAll(text, `"`, `""`)).Raw(`"`)
}

// appendPolygon appends a plot as well-known text: a ring that ends where it starts.
func appendPolygon(b wire.Buffer, p land.Plot) wire.Buffer {
	b = b.Raw("POLYGON((")
	for i, corner := range [...]land.Coord{p.Min, {X: p.Max.X, Y: p.Min.Y}, p.Max, {X: p.Min.X, Y: p.Max.Y}, p.Min} {
		b = b.Comma(i).Int(int64(corner.X)).Raw(" ").Int(int64(corner.Y))
	}
	return b.Raw("))")
}
