package endgame

import (
	"cmp"
	"iter"
	"slices"

	"gridstake/internal/engine/board"
)

// A point indexes the cells of a playBoard. The board has a frame, so every point on it has eight neighbours.
type point int16

// pass is a corner of the frame, where nobody can play.
const pass point = 0

const (
	both = board.Black | board.White
	// frame is the colour of the cells around the board. It shelters either side, and so it is both.
	frame = both
)

var players = [...]board.Color{board.Black, board.White}

type cell struct {
	color board.Color
	live  bool  // the chain has a stone that counts as alive; kept up to date at the head only
	head  point // the stone that stands for this one's chain; pass where there is no stone
	next  point // of a stone: the next in its chain, which is a ring
	slot  int16 // of an empty point: its index in playBoard.empty
	chain chain // kept up to date at the head only
	_     int16 // rounds the size up to 16 bytes, which is quicker to index
}

type chain struct {
	stones, liberties int16
	// libertyXor is all the liberties XORed together: the last one, or the way from one of two to the other.
	libertyXor point
}

func (c *chain) gain(liberty point) {
	c.liberties++
	c.libertyXor ^= liberty
}

func (c *chain) lose(liberty point) {
	c.liberties--
	c.libertyXor ^= liberty
}

// A playBoard is a board built for playing many moves quickly: it always knows each chain's liberties.
type playBoard struct {
	grid
	cells []cell
	empty []point // in no order
	area  int     // how many points can be played on, now or after a capture
	ko    point   // where the next player may not retake, or pass
}

// A grid holds the steps from a point to others.
type grid struct {
	down           point
	sides, corners [4]point // clockwise; corner i lies between sides i and i+1
}

// liftSmothered returns b without the chains that have no liberty, and their stones. No game can reach such a chain.
func liftSmothered(b *board.Board) (legal *board.Board, lifted []board.Point) {
	var byColor [both]board.PointSet
	for p := range b.Points() {
		byColor[b.At(p)].Add(p)
	}
	legal = b.Clone()
	for _, c := range players {
		breathing := byColor[board.Empty].Grown().And(byColor[c]).Spread(byColor[c])
		for p := range byColor[c].Without(breathing).Points() {
			legal.Set(p, board.Empty)
			lifted = append(lifted, p)
		}
	}
	return legal, lifted
}

// newPlayBoard copies b, in which every chain must have a liberty.
func newPlayBoard(b *board.Board) *playBoard {
	down := point(b.Width() + 1) // one column of frame serves both sides
	pos := &playBoard{
		grid:  grid{down, [4]point{-down, 1, down, -1}, [4]point{1 - down, 1 + down, down - 1, -down - 1}},
		cells: make([]cell, point(b.Height()+2)*down+1),
		area:  b.Width() * b.Height(),
	}
	for p := range pos.cells {
		pos.cells[p].color = frame
	}
	for p := range b.Points() {
		pos.vacate(pos.index(p))
	}
	for p := range b.Points() {
		if c := b.At(p); c != board.Empty {
			pos.place(pos.index(p), c)
		}
	}
	return pos
}

func (pos *playBoard) copyFrom(other *playBoard) {
	pos.cells = append(pos.cells[:0], other.cells...)
	pos.empty = append(pos.empty[:0], other.empty...)
	pos.grid, pos.area, pos.ko = other.grid, other.area, other.ko
}

// copyWork is the work of copyFrom.
func (pos *playBoard) copyWork() int { return len(pos.cells) / 16 }

// wallIn copies other where wallAt gives Empty, and elsewhere builds a wall of the colour that it gives. Each
// colour's wall is one chain, joined or not, with so many stones and liberties that nothing ever walks or takes it.
func (pos *playBoard) wallIn(other *playBoard, wallAt func(point) board.Color) {
	const countless = 1 << 13
	pos.copyFrom(other)
	pos.empty = pos.empty[:0]
	var heads [both]point
	for p := range point(len(pos.cells)) {
		switch c := wallAt(p); {
		case pos.at(p) == frame:
		case c == board.Empty:
			pos.vacate(p)
		default:
			heads[c] = cmp.Or(heads[c], p)
			pos.cells[p] = cell{color: c, head: heads[c], next: p, chain: chain{stones: countless, liberties: countless}}
		}
	}
	pos.area = len(pos.empty)
	for _, p := range slices.Clone(pos.empty) {
		if c := other.at(p); c != board.Empty {
			pos.place(p, c)
		}
	}
}

func (pos *playBoard) index(p board.Point) point { return point(p.Y+1)*pos.down + point(p.X+1) }

func (pos *playBoard) pointAt(p point) board.Point {
	return board.Point{X: int(p%pos.down) - 1, Y: int(p/pos.down) - 1}
}

// distance counts the steps from a to b.
func (pos *playBoard) distance(a, b point) int {
	p, q := pos.pointAt(a), pos.pointAt(b)
	return max(p.X-q.X, q.X-p.X) + max(p.Y-q.Y, q.Y-p.Y)
}

func (pos *playBoard) at(p point) board.Color { return pos.cells[p].color }

// chainAt returns the chain of the stone on p.
func (pos *playBoard) chainAt(p point) *chain { return &pos.cells[pos.cells[p].head].chain }

// stones yields the chain of the stone on p.
func (pos *playBoard) stones(p point) iter.Seq[point] {
	return func(yield func(point) bool) {
		for s := p; yield(s); {
			s = pos.cells[s].next
			if s == p {
				return
			}
		}
	}
}

// isLive reports whether p holds a stone whose chain counts as alive.
func (pos *playBoard) isLive(p point) bool { return pos.cells[pos.cells[p].head].live }

func (pos *playBoard) markLive(p point) { pos.cells[pos.cells[p].head].live = true }

// touchesLive reports whether a live stone of c is beside p.
func (pos *playBoard) touchesLive(p point, c board.Color) bool {
	return slices.ContainsFunc(pos.sides[:], func(step point) bool { return pos.at(p+step) == c && pos.isLive(p+step) })
}

// weakChains returns the heads of c's live chains that are worth attacking, with so many quiet moves.
func (pos *playBoard) weakChains(c board.Color, quiet int) (heads []point) {
	for p := range point(len(pos.cells)) {
		cell := &pos.cells[p]
		if cell.color == c && cell.head == p && cell.live && cell.chain.liberties <= fewLiberties(quiet) {
			heads = append(heads, p)
		}
	}
	return heads
}

// appendEmptyBeside appends the empty neighbours of p that points does not hold yet.
func (pos *playBoard) appendEmptyBeside(points []point, p point) []point {
	for _, step := range &pos.sides {
		if pos.at(p+step) == board.Empty {
			points = appendNew(points, p+step)
		}
	}
	return points
}

// appendLiberties appends the liberties of the chain on p that points does not hold yet.
func (pos *playBoard) appendLiberties(points []point, p point) []point {
	c := pos.chainAt(p)
	if c.liberties == 1 {
		return appendNew(points, c.libertyXor)
	}
	for s := range pos.stones(p) {
		for _, step := range &pos.sides {
			if q := s + step; pos.at(q) == board.Empty {
				points = appendNew(points, q)
				if c.liberties == 2 {
					return appendNew(points, q^c.libertyXor)
				}
			}
		}
	}
	return points
}

func appendNew(points []point, p point) []point {
	if slices.Contains(points, p) {
		return points
	}
	return append(points, p)
}

// chainsBeside returns the heads of the chains that touch p, each once, using buffer for room.
func (pos *playBoard) chainsBeside(p point, buffer *[4]point) []point {
	cells := pos.cells
	a, b, c, d := cells[p-pos.down].head, cells[p+1].head, cells[p+pos.down].head, cells[p-1].head
	n := 0
	// Each head is written, and kept only if it is new, which spares the processor four unpredictable branches.
	buffer[n] = a
	n += oneIf(a != pass)
	buffer[n] = b
	n += oneIf(b != pass) & oneIf(b != a)
	buffer[n] = c
	n += oneIf(c != pass) & oneIf(c != a) & oneIf(c != b)
	buffer[n] = d
	n += oneIf(d != pass) & oneIf(d != a) & oneIf(d != b) & oneIf(d != c)
	return buffer[:n]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (pos *playBoard) countChainsBeside(p point, c board.Color) (n int) {
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		if pos.at(head) == c {
			n++
		}
	}
	return n
}

// touches reports whether the chain with this head has a stone beside p.
func (pos *playBoard) touches(p, head point) bool {
	return pos.cells[p-1].head == head || pos.cells[p+1].head == head ||
		pos.cells[p-pos.down].head == head || pos.cells[p+pos.down].head == head
}

// legal reports whether c may play on the empty point p: it is neither a ko nor a suicide.
func (pos *playBoard) legal(p point, c board.Color) bool {
	if p == pos.ko {
		return false
	}
	for _, step := range &pos.sides {
		q := p + step
		switch pos.at(q) {
		case board.Empty:
			return true
		case frame:
		case c:
			if pos.chainAt(q).liberties > 1 {
				return true
			}
		default:
			if captures := pos.chainAt(q).liberties == 1; captures {
				return true
			}
		}
	}
	return false
}

// play makes a legal move, which may be a pass.
func (pos *playBoard) play(p point, c board.Color) {
	pos.ko = pass
	if p == pass {
		return
	}
	pos.place(p, c)
	var taken int16
	for _, step := range &pos.sides {
		q := p + step
		if pos.at(q) == c.Opponent() && pos.chainAt(q).liberties == 0 {
			taken += pos.chainAt(q).stones
			pos.lift(q)
		}
	}
	if own := pos.chainAt(p); taken == 1 && own.stones == 1 && own.liberties == 1 {
		pos.ko = own.libertyXor
	}
}

// playLive plays a stone that counts as alive. It leaves no ko, since the same player may move again.
func (pos *playBoard) playLive(p point, c board.Color) {
	pos.play(p, c)
	pos.markLive(p)
	pos.ko = pass
}

// place puts a stone on p and captures nothing.
func (pos *playBoard) place(p point, c board.Color) {
	var buffer [4]point
	beside := pos.chainsBeside(p, &buffer)

	slot, last := pos.cells[p].slot, pos.empty[len(pos.empty)-1]
	pos.empty[slot], pos.cells[last].slot = last, slot
	pos.empty = pos.empty[:len(pos.empty)-1]

	stone := &pos.cells[p]
	*stone = cell{color: c, head: p, next: p, chain: chain{stones: 1}}
	for _, step := range &pos.sides {
		q := p + step
		if pos.at(q) == board.Empty {
			stone.chain.gain(q)
		}
	}
	for _, head := range beside {
		pos.cells[head].chain.lose(p)
		if pos.at(head) == c {
			pos.join(head, stone.head)
		}
	}
}

// join makes one chain of the two with these heads.
func (pos *playBoard) join(large, small point) {
	if pos.cells[large].chain.stones < pos.cells[small].chain.stones {
		large, small = small, large
	}
	joined := &pos.cells[large].chain
	joined.stones += pos.cells[small].chain.stones
	pos.cells[large].live = pos.cells[large].live || pos.cells[small].live
	for s := range pos.stones(small) {
		for _, step := range &pos.sides {
			q := s + step
			if pos.at(q) == board.Empty && !pos.touches(q, large) {
				joined.gain(q)
			}
		}
		pos.cells[s].head = large
	}
	pos.cells[large].next, pos.cells[small].next = pos.cells[small].next, pos.cells[large].next
}

// lift takes off the chain of the stone on p.
func (pos *playBoard) lift(p point) {
	for s := range pos.stones(p) {
		pos.vacate(s)
		var buffer [4]point
		for _, head := range pos.chainsBeside(s, &buffer) {
			pos.cells[head].chain.gain(s)
		}
	}
}

// vacate leaves the cell's next as it was, so that lift can go on round the ring.
func (pos *playBoard) vacate(p point) {
	cell := &pos.cells[p]
	cell.color, cell.head, cell.slot = board.Empty, pass, int16(len(pos.empty))
	pos.empty = append(pos.empty, p)
}

// owner returns the colour of the stone on p, or of the stones beside it if they are all alike.
func (pos *playBoard) owner(p point) board.Color {
	if c := pos.at(p); c != board.Empty {
		return c
	}
	var around board.Color
	for _, step := range &pos.sides {
		if c := pos.at(p + step); c != frame {
			around |= c
		}
	}
	if around == both {
		return board.Empty
	}
	return around
}

// A pointSet can be emptied in constant time: a point is in it if it bears the current stamp.
type pointSet struct {
	stamps []uint32
	stamp  uint32 // the budget runs out long before it wraps
}

func newPointSet(cells int) pointSet { return pointSet{make([]uint32, cells), 1} }

func (s *pointSet) clear() { s.stamp++ }

func (s *pointSet) has(p point) bool { return s.stamps[p] == s.stamp }

func (s *pointSet) remove(p point) { s.stamps[p] = 0 }

// add reports whether p is new to the set.
func (s *pointSet) add(p point) bool {
	isNew := !s.has(p)
	s.stamps[p] = s.stamp
	return isNew
}
