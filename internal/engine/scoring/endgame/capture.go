package endgame

import (
	"slices"

	"gridstake/internal/engine/board"
)

// How many of the attacker's moves in a line may be other than atari.
const (
	atariOnly = 0
	deep      = 3
)

const (
	// longestLine is how many moves are read ahead, by both players together.
	longestLine = 10
	// mostNodes is how many positions one question may read. What is too much to read is no threat.
	mostNodes = 10_000
	// readingBudget is the work of all of a reader's questions, and of whoever asks them.
	readingBudget = 2_000_000
	// nodeWork is what it costs to read a position, beside the work of copying it.
	nodeWork = 8
)

// A reader reads out whether live stones can be captured.
//
// It is a threat search. The attacker must keep the initiative: each move is an atari, or while quiet moves are
// left, it threatens a series of ataris. The defender then tries only the moves that bear on that threat. Any live
// chain near the line of play will do as the prize, so a double atari is found like a ladder.
type reader struct {
	line  []point      // the points asked about, and then the moves being read
	proof []point      // the moves of the attack that works, with all its branches
	stack []*playBoard // one for each move being read
	depth int
	nodes int // of this question
	work  int // over all questions
}

// threat returns the moves by which the attacker, playing first, captures a live chain near the points, or else nil.
func (r *reader) threat(pos *playBoard, attacker board.Color, quiet int, near ...point) []point {
	r.ask(near)
	if !r.attack(pos, attacker, quiet) {
		return nil
	}
	return r.proof
}

// isLost reports whether the live chain on p is captured even if its owner plays first.
func (r *reader) isLost(pos *playBoard, p point) bool {
	r.ask([]point{p})
	return r.defenceFails(pos, pos.at(p).Opponent(), atariOnly)
}

func (r *reader) ask(near []point) {
	r.line, r.proof, r.nodes = append(r.line[:0], near...), nil, 0
	r.work += nodeWork
}

func (r *reader) push(pos *playBoard, p point, c board.Color) *playBoard {
	if r.depth == len(r.stack) {
		r.stack = append(r.stack, &playBoard{})
	}
	next := r.stack[r.depth]
	next.copyFrom(pos)
	next.play(p, c)
	r.line = append(r.line, p)
	r.depth++
	r.nodes++
	r.work += nodeWork + pos.copyWork()
	return next
}

func (r *reader) pop() {
	r.depth--
	r.line = r.line[:len(r.line)-1]
}

// attack has the attacker to move. If it succeeds it has added its moves to the proof.
func (r *reader) attack(pos *playBoard, attacker board.Color, quiet int) bool {
	var buffer, weakBuffer [16]point
	targets := r.appendTargets(buffer[:0], pos, attacker.Opponent(), fewLiberties(quiet))
	if quiet > 0 {
		isStrong := func(head point) bool { return pos.chainAt(head).liberties > fewLiberties(atariOnly) }
		if r.attackTargets(pos, attacker, atariOnly, slices.DeleteFunc(append(weakBuffer[:0], targets...), isStrong)) {
			return true
		}
	}
	return r.attackTargets(pos, attacker, quiet, targets)
}

func (r *reader) attackTargets(pos *playBoard, attacker board.Color, quiet int, targets []point) bool {
	if r.capturesAtOnce(pos, attacker, targets, pos.ko) {
		return true
	}
	if r.depth >= longestLine || r.nodes > mostNodes || r.work >= readingBudget {
		return false
	}
	var moveBuffer [32]point
	for _, p := range pos.appendAttacks(moveBuffer[:0], targets, quiet) {
		if !pos.legal(p, attacker) {
			continue
		}
		proved := len(r.proof)
		r.proof = append(r.proof, p)
		left := quiet
		if quiet == deep && !pos.isSafeAtari(p, targets[0]) { // The longest lines are too expensive after other moves.
			left--
		}
		wins := r.defenceFails(r.push(pos, p, attacker), attacker, left)
		r.pop()
		if wins {
			return true
		}
		r.proof = r.proof[:proved]
	}
	return false
}

// defenceFails has the defender to move. It reports whether the attacker has a threat, and no answer to it works.
func (r *reader) defenceFails(pos *playBoard, attacker board.Color, quiet int) bool {
	defender, proved := attacker.Opponent(), len(r.proof)
	var buffer [48]point
	targets := r.appendTargets(buffer[:0], pos, defender, fewLiberties(atariOnly))
	inAtari := r.capturesAtOnce(pos, attacker, targets, pass)
	if !inAtari && (quiet == 0 || !r.attackTargets(pos, attacker, atariOnly, targets)) {
		return false
	}
	for _, p := range pos.appendDefences(buffer[:0], r.proof[proved:], defender, inAtari) {
		if !pos.legal(p, defender) {
			continue
		}
		if pos.takesLive(p, defender) {
			return false
		}
		wins := r.attack(r.push(pos, p, defender), attacker, max(quiet-1, 0))
		r.pop()
		if !wins {
			return false
		}
	}
	return true
}

// fewLiberties is the most that a chain can have and still be worth attacking.
func fewLiberties(quiet int) int16 {
	if quiet == 0 {
		return 2
	}
	return 3
}

// appendTargets appends the heads of the defender's live chains that have so few liberties, and either touch a point
// of the line or share a liberty with one.
func (r *reader) appendTargets(heads []point, pos *playBoard, defender board.Color, few int16) []point {
	cells := pos.cells
	note := func(stone *cell) {
		// Most points fail the first test, and so does one with no stone, whose 0 liberties wrap around.
		if head := &cells[stone.head]; uint16(head.chain.liberties-1) < uint16(few) && head.color == defender && head.live {
			heads = appendNew(heads, stone.head)
		}
	}
	for _, p := range r.line {
		note(&cells[p])
		for _, step := range &pos.sides {
			if beside := &cells[p+step]; beside.color != board.Empty {
				note(beside)
				continue
			}
			for _, next := range &pos.sides {
				note(&cells[p+step+next])
			}
		}
	}
	return heads
}

// capturesAtOnce adds to the proof a move that takes one of the targets, if there is one other than ko.
func (r *reader) capturesAtOnce(pos *playBoard, attacker board.Color, targets []point, ko point) bool {
	for _, head := range targets {
		if c := pos.chainAt(head); c.liberties == 1 && c.libertyXor != ko && pos.takesLive(c.libertyXor, attacker) {
			r.proof = append(r.proof, c.libertyXor)
			return true
		}
	}
	return false
}

// isSafeAtari reports whether a move on p leaves the chain with this head one liberty, and has more itself.
func (pos *playBoard) isSafeAtari(p, head point) bool {
	return pos.chainAt(head).liberties == 2 && pos.touches(p, head) && pos.selfAtari(p, pos.at(head).Opponent()) == pass
}

// appendAttacks appends the targets' liberties. A quiet move may also be a net, or the attacker's escape from atari.
func (pos *playBoard) appendAttacks(moves, targets []point, quiet int) []point {
	for _, head := range targets {
		moves = pos.appendLiberties(moves, head)
	}
	for _, head := range targets {
		if quiet == 0 || pos.chainAt(head).liberties > 2 {
			continue
		}
		var buffer [2]point
		for _, liberty := range pos.appendLiberties(buffer[:0], head) {
			moves = pos.appendEmptyBeside(moves, liberty)
		}
		moves = pos.appendCounterAttacks(moves, head, 1)
	}
	return moves
}

// appendDefences appends the moves that may spoil a proof: its own points, and attacks on the chains that surround its
// targets. Out of atari there is time for more: a move beside its points, or against a chain that it relies on.
func (pos *playBoard) appendDefences(moves, proof []point, defender board.Color, inAtari bool) []point {
	few := fewLiberties(deep)
	if inAtari {
		few = 1
	}
	for _, p := range proof {
		if pos.at(p) == board.Empty {
			moves = appendNew(moves, p)
		}
	}
	var buffer [16]point
	targets := buffer[:0]
	for _, p := range proof {
		for _, step := range &pos.sides {
			switch q := p + step; {
			case pos.at(q) == defender && pos.chainAt(q).liberties <= few:
				targets = appendNew(targets, pos.cells[q].head)
			case inAtari:
			case pos.at(q) == board.Empty:
				moves = appendNew(moves, q)
			case pos.at(q) == defender.Opponent() && pos.chainAt(q).liberties <= 2:
				moves = pos.appendLiberties(moves, q)
			}
		}
	}
	for _, head := range targets {
		moves = pos.appendCounterAttacks(moves, head, few)
	}
	return moves
}

// appendCounterAttacks appends the liberties of the opponent's chains that touch the chain on p, and have so few.
func (pos *playBoard) appendCounterAttacks(moves []point, p point, few int16) []point {
	opponent := pos.at(p).Opponent()
	for s := range pos.stones(p) {
		for _, step := range &pos.sides {
			if q := s + step; pos.at(q) == opponent && pos.chainAt(q).liberties <= few {
				moves = pos.appendLiberties(moves, q)
			}
		}
	}
	return moves
}

// takesLive reports whether c's move on p captures a live chain, and not into a snapback.
func (pos *playBoard) takesLive(p point, c board.Color) bool {
	var taken, liberties int16
	live, joins := false, false
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		switch beside := pos.chainAt(head); {
		case pos.at(head) == c:
			joins = true
			liberties += beside.liberties - 1
		case beside.liberties == 1:
			taken += beside.stones
			live = live || pos.isLive(head)
		}
	}
	isSnapback := taken == 1 && joins && liberties == 0 && len(pos.appendEmptyBeside(buffer[:0], p)) == 0
	return live && !isSnapback
}
