// Package scoring counts a finished game of Go, under territory or area rules.
//
// Score settles the terms of the game and its dead stones, and adds up the points. Which points are
// territory is decided in territory.go, by the passes that it names. Then it plays the dame, to find the forced fills
// (package endgame), and picks the count before or after them (result.go). Last, it looks for reasons to doubt that
// count (warnings.go): open borders (border.go), and a record that disagrees with it or with itself (record.go).
package scoring

import (
	"context"
	"errors"
	"fmt"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
	"gridstake/internal/engine/sgf"
)

// MaxSide is the longest side of a board that can be scored. It is also the longest that SGF can write.
const MaxSide = board.MaxSetSide

// ErrTooLarge is a board with a side past MaxSide.
var ErrTooLarge = errors.New("too large to score")

// A Game is a final position and what is known about it. A term that is given overrides the record's own.
type Game struct {
	Board  *board.Board
	Record *sgf.Record // nil for a bare board; else Board is Record.Board

	Rules    *Rules
	Komi     *float64 // finite
	Handicap *int
	Captures *board.Captures

	Dead     []board.Point // a stone stands for its chain; nil is "not given", and empty is "none"
	Estimate bool          // dead stones may be estimated, if nothing else tells them
	FillDame *bool         // whether to count after the dame and the forced fills; nil lets the game decide
}

// A DeadSource is where a result's dead stones came from.
type DeadSource string

// The sources of dead stones, in the order in which they are tried.
const (
	FromRequest  DeadSource = "request"
	FromMarkup   DeadSource = "markup"
	FromEstimate DeadSource = "estimate"
	FromNowhere  DeadSource = "none"
)

func (g Game) mayEstimate() bool {
	rules, _ := g.rules()
	return g.Estimate && rules != TrompTaylor
}

// Score counts g, and changes nothing in it.
//
// Its error wraps ErrTooLarge; board.ErrOffBoard or board.ErrNoStone for a wrong point in Dead;
// sgf.ErrInvalid for an unreadable RE, RU, KM or HA that g does not override; or the error of ctx.
func Score(ctx context.Context, g Game) (*Result, error) {
	if w, h := g.Board.Width(), g.Board.Height(); max(w, h) > MaxSide {
		return nil, fmt.Errorf("a board of %d x %d is %w: the limit is %d a side", w, h, ErrTooLarge, MaxSide)
	}
	r := &Result{DeadSource: g.deadSource()}
	if err := r.settleTerms(g); err != nil {
		return nil, err
	}
	verdict, err := g.verdict(ctx)
	if err != nil {
		return nil, err
	}
	dead, err := wholeChains(g.Board, verdict.Dead)
	if err != nil {
		return nil, fmt.Errorf("the dead point %w", err)
	}
	pos := newFinalBoard(g.Board, dead)
	finish, err := r.countBoard(ctx, g.Board, pos)
	if err != nil {
		return nil, err
	}
	if g.Record != nil && g.Komi == nil {
		r.checkKomi(g.Record)
	}
	r.decide(g)

	open := pos.openBorders(board.PointSet{})
	var hidden hiddenGap
	if open.gaps.Empty() {
		if hidden, err = findHiddenGap(ctx, pos, g.Board, verdict.Rivals); err != nil {
			return nil, err
		}
	} else if r.FillDame {
		open = pos.openBorders(board.SetOf(r.Enclosed...))
	}
	r.listChains(g.Board, dead, board.SetOf(verdict.Unsure...).Or(hidden.atStake))
	r.warnOfUnsureChains()
	r.warnOfOpenBorders(open, hidden.leak)
	r.warnOfFills()
	if g.Record == nil || !r.isConfirmedBy(g.Record) {
		r.warnIfUnsettled(pos, finish)
	}
	if g.Record != nil {
		r.checkRecord(g, pos)
	}
	return r, nil
}

func (g Game) deadSource() DeadSource {
	switch {
	case g.Dead != nil:
		return FromRequest
	case g.Record != nil && g.Record.Marked:
		return FromMarkup
	case g.mayEstimate():
		return FromEstimate
	default:
		return FromNowhere
	}
}

func (g Game) verdict(ctx context.Context) (endgame.Verdict, error) {
	switch g.deadSource() {
	case FromMarkup:
		return endgame.Verdict{Dead: g.Record.Dead}, nil
	case FromEstimate:
		return endgame.Estimate(ctx, g.Board)
	default:
		return endgame.Verdict{Dead: g.Dead}, nil
	}
}

// wholeChains returns the stones of every chain that has a stone among some points.
func wholeChains(final *board.Board, points []board.Point) (stones board.PointSet, err error) {
	rest := final.Clone()
	if err := rest.Lift(points); err != nil {
		return stones, err
	}
	for p := range final.Points() {
		if rest.At(p) != final.At(p) {
			stones.Add(p)
		}
	}
	return stones, nil
}

func (r *Result) listChains(final *board.Board, dead, unsure board.PointSet) {
	r.Dead = dead.Sorted()
	for _, chain := range final.Chains() {
		first := chain.Stones[0]
		r.Chains = append(r.Chains, Chain{Chain: chain, Dead: dead.Has(first), Unsure: unsure.Has(first)})
	}
}
