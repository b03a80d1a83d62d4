// Package territory says who owns the empty points of a board, by flood fill:
// an empty region belongs to the one colour that it touches, and otherwise to nobody.
package territory

import "gridstake/internal/engine/board"

// These mark the empty points that a fill has reached. No stone has their bits.
const (
	filled board.Color = 4 << iota
	refilled
)

// A Region is empty points that are joined side by side, and their owner: board.Empty for nobody.
type Region struct {
	Owner  board.Color
	Points *Set
}

// At returns the region around a point, which must be on the board. A stone has no owner and no points.
func At(b *board.Board, p board.Point) Region {
	region := Region{Points: newSet(b)}
	if b.At(p) == board.Empty {
		region.Owner = ownerOf(b.Clone().Fill(p, filled, region.Points.add))
	}
	return region
}

// A Map holds the empty points of a board by their owner: board.Empty for nobody.
type Map [3]*Set

// Survey returns the owner of every empty point, in time linear in the size of the board.
func Survey(b *board.Board) Map {
	owned := Map{newSet(b), newSet(b), newSet(b)}
	b = b.Clone()
	for y := range b.Height() {
		for x, c := range b.Row(y) {
			if c != board.Empty {
				continue
			}
			// A region's owner is known only once it has been filled. So it starts as nobody's, and a second fill moves it.
			p := board.Point{X: x, Y: y}
			if owner := ownerOf(b.Fill(p, filled, owned[board.Empty].add)); owner != board.Empty {
				b.Fill(p, refilled, func(run board.Run) {
					owned[board.Empty].remove(run)
					owned[owner].add(run)
				})
			}
		}
	}
	return owned
}

// Owner returns who owns a point: board.Empty if nobody does, or if it holds a stone.
func (m Map) Owner(p board.Point) board.Color {
	for _, c := range [...]board.Color{board.Black, board.White} {
		if m[c].Contains(p) {
			return c
		}
	}
	return board.Empty
}

func ownerOf(border board.Color) board.Color {
	if border == board.Black|board.White {
		return board.Empty
	}
	return border
}
