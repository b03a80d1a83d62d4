package scoring

import (
	"context"
	"math"
	"strconv"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
	"gridstake/internal/engine/sgf"
)

// A Result is a counted game. Its slices are nil where they are empty.
type Result struct {
	Outcome // of the game: Count, unless the record says that the game ended without a count

	Count       Outcome // AfterFills if FillDame, and otherwise BeforeFills; Black, White and Ownership add up to it
	FillDame    bool
	BeforeFills Outcome // of the board as it stands
	AfterFills  Outcome // once the dame and the forced fills have been played

	Rules    Rules
	Komi     float64
	Handicap int // 0, or at least 2
	Captures board.Captures

	Dead       []board.Point // every dead stone, sorted
	DeadSource DeadSource
	Chains     []Chain
	Ownership  *board.Board // who scores each point

	// These lists are sorted. Under area rules the last four are empty.
	OpenPoints  []board.Point // where a border must still be closed
	SekiPoints  []board.Point // surrounded, but not territory, because the group around them is in seki
	FalseEyes   []board.Point // surrounded, but not territory, because their owner will have to fill them
	ForcedFills []board.Point // territory that its owner must fill once the dame are played
	Enclosed    []board.Point // neutral points that become territory once the dame are played

	Black, White Tally

	RecordedResult string // the record's RE, if any
	Warnings       []Warning

	// These are indexed by colour.
	scored       [board.White + 1]board.PointSet // territory, and under area rules live stones, as the board stands
	fills, gains [board.White + 1]board.PointSet // ForcedFills and Enclosed
}

// An Outcome is who won, and by how much.
type Outcome struct {
	Winner board.Color // Empty for a draw, or a game with no result
	Margin float64     // never negative

	Uncounted bool   // the game ended without a count, so Margin is 0
	Reason    string // how an uncounted game was won: "R", "T", "F" or ""
}

// A Chain is a chain of the final position, with its fate.
type Chain struct {
	board.Chain
	Dead   bool
	Unsure bool // Dead is an estimate that the players should confirm
}

// A Tally is one player's points. The parts that the rules do not count are 0, so the four add up to Total.
type Tally struct {
	Territory, Stones, Prisoners int
	Compensation                 float64 // komi, and points for the handicap
	Total                        float64
}

// String gives the outcome as SGF's RE does: "B+3.5", "W+R", "B+", "0" for a draw, or "Void".
func (o Outcome) String() string {
	switch winner := o.Winner.String()[:1] + "+"; {
	case o.Winner == board.Empty && o.Uncounted:
		return "Void"
	case o.Winner == board.Empty:
		return "0"
	case o.Uncounted:
		return winner + o.Reason
	default:
		return winner + strconv.FormatFloat(o.Margin, 'f', -1, 64)
	}
}

// countBoard counts the board as it stands, and again once its dame are played. It returns what playing them showed.
func (r *Result) countBoard(ctx context.Context, final *board.Board, pos *finalBoard) (endgame.Finish, error) {
	play, uncounted := endgame.FindCapturable, exclusions{}
	if !r.Rules.CountsArea() {
		play, uncounted = endgame.PlayDame, pos.exclusions()
	}
	count := endgame.Count{Board: final, Dead: pos.allDead(), Neutral: pos.neutral().And(pos.open)}
	for c, tally := range r.tallies {
		surrounded := pos.surrounded(c)
		count.Territory[c] = surrounded.Without(uncounted.seki).Without(uncounted.falseEyes)
		count.FalseEyes[c] = surrounded.And(uncounted.falseEyes)
		r.scored[c] = count.Territory[c]
		if r.Rules.CountsArea() {
			r.scored[c], tally.Stones = r.scored[c].Or(pos.live[c]), pos.live[c].Len()
		} else {
			tally.Prisoners = r.takenBy(c) + pos.dead[c.Opponent()].Len()
		}
	}
	finish, err := play(ctx, count)
	for _, c := range players {
		r.fills[c], r.gains[c] = finish.Fills[c], finish.Gains[c].Without(finish.Gains[c.Opponent()])
	}
	r.SekiPoints, r.FalseEyes = uncounted.seki.Sorted(), uncounted.falseEyes.Sorted()
	r.ForcedFills = r.fills[board.Black].Or(r.fills[board.White]).Sorted()
	r.Enclosed = r.gains[board.Black].Or(r.gains[board.White]).Sorted()
	r.applyKomi(r.Komi)
	return finish, err
}

func (r *Result) tallies(yield func(board.Color, *Tally) bool) {
	_ = yield(board.Black, &r.Black) && yield(board.White, &r.White)
}

// owned returns the points of the board that score for c.
func (r *Result) owned(c board.Color, afterFills bool) board.PointSet {
	if afterFills {
		return r.scored[c].Without(r.fills[c]).Or(r.gains[c])
	}
	return r.scored[c]
}

// applyKomi sets the komi, and the two counts that follow from it.
func (r *Result) applyKomi(komi float64) {
	r.Komi = komi
	r.BeforeFills, r.AfterFills = r.outcome(false), r.outcome(true)
}

// totals returns each player's points before komi.
func (r *Result) totals(afterFills bool) (black, white int) {
	return r.owned(board.Black, afterFills).Len() + r.Black.Prisoners,
		r.owned(board.White, afterFills).Len() + r.White.Prisoners + r.Rules.handicapPoints(r.Handicap)
}

func (r *Result) outcome(afterFills bool) Outcome {
	black, white := r.totals(afterFills)
	whiteLead := plusKomi(white-black, r.Komi)
	o := Outcome{Margin: math.Abs(whiteLead)}
	switch {
	case whiteLead > 0:
		o.Winner = board.White
	case whiteLead < 0, r.Rules == Ing:
		o.Winner = board.Black
	}
	return o
}

// decide picks one of the two counts, completes the tallies and the ownership for it, and sets the game's outcome.
func (r *Result) decide(g Game) {
	r.FillDame, r.Count = r.shouldFillDame(g), r.BeforeFills
	if r.FillDame {
		r.Count = r.AfterFills
	}
	r.Ownership = board.New(g.Board.Width(), g.Board.Height())
	for c, tally := range r.tallies {
		owned := r.owned(c, r.FillDame)
		for p := range owned.Points() {
			r.Ownership.Set(p, c)
		}
		tally.Territory = owned.Len() - tally.Stones
	}
	black, white := r.totals(r.FillDame)
	r.Black.Total, r.White.Total = float64(black), plusKomi(white, r.Komi)
	r.White.Compensation = plusKomi(r.Rules.handicapPoints(r.Handicap), r.Komi)
	r.Outcome = r.Count
	if g.Record != nil && g.Record.Outcome.Ending == sgf.Uncounted {
		r.Outcome = Outcome{Winner: g.Record.Outcome.Winner, Uncounted: true, Reason: g.Record.Outcome.Reason}
	}
}

// shouldFillDame is false where the players ended the game as it stands, unless the record's margin shows otherwise.
func (r *Result) shouldFillDame(g Game) bool {
	switch record := g.Record; {
	case g.FillDame != nil:
		return *g.FillDame
	case record != nil && record.Outcome.HasMargin() &&
		r.differs(r.BeforeFills, record) != r.differs(r.AfterFills, record):
		return r.differs(r.BeforeFills, record)
	default:
		return g.Dead == nil && (record == nil || !record.Marked && !record.EndsInPass)
	}
}

// plusKomi adds as on paper: to as many decimals as the komi has, so that 6.3 - 6 is 0.3, and never to -0.
func plusKomi(points int, komi float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(komi, 'f', -1, 64), ".")
	sum, _ := strconv.ParseFloat(strconv.FormatFloat(float64(points)+komi, 'f', len(decimals), 64), 64)
	return sum
}
