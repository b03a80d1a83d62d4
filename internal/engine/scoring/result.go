package scoring

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
)

// A Result is a counted game. Its slices are nil where they are empty.
type Result struct {
	Outcome            // of the board as it stands
	AfterFills Outcome // once the dame and the forced fills have been played

	Rules    Rules
	Komi     float64
	Handicap int // 0, or at least 2
	Captures board.Captures

	Dead       []board.Point // every dead stone, sorted
	DeadSource DeadSource
	Chains     []Chain
	Ownership  *board.Board // who scores each point

	// These lists are sorted. Under area rules the last three are empty.
	OpenPoints  []board.Point // where a border must still be closed
	SekiPoints  []board.Point // surrounded, but not territory, because the group around them is in seki
	FalseEyes   []board.Point // surrounded, but not territory, because their owner will have to fill them
	ForcedFills []board.Point // counted as territory, but their owner must fill them once the dame are played

	Black, White Tally

	RecordedResult string // the record's RE, if any
	Warnings       []Warning
}

// An Outcome is who won, and by how much.
type Outcome struct {
	Winner board.Color // Empty for a draw
	Margin float64     // never negative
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

func (t Tally) wholePoints() int { return t.Territory + t.Stones + t.Prisoners }

// String gives the outcome as SGF's RE does: "B+3.5", "W+7", or "0" for a draw.
func (o Outcome) String() string {
	if o.Winner == board.Empty {
		return "0"
	}
	return o.Winner.String()[:1] + "+" + strconv.FormatFloat(o.Margin, 'f', -1, 64)
}

func (r *Result) count(pos *position) {
	r.Ownership = board.New(pos.width, pos.height)
	var uncounted exclusions
	if !r.Rules.CountsArea() {
		uncounted = pos.exclusions()
	}
	r.SekiPoints, r.FalseEyes = uncounted.seki.Sorted(), uncounted.falseEyes.Sorted()
	r.Black = r.tally(pos, board.Black, uncounted)
	r.White = r.tally(pos, board.White, uncounted)

	black, white, forHandicap := r.Black.wholePoints(), r.White.wholePoints(), r.Rules.handicapPoints(r.Handicap)
	r.Black.Total = float64(black)
	r.White.Compensation = plusKomi(forHandicap, r.Komi)
	r.White.Total = plusKomi(white+forHandicap, r.Komi)

	r.Outcome = r.outcome(0)
}

// outcome compares the tallies, with some more points for White.
func (r *Result) outcome(forWhite int) Outcome {
	whiteLead := plusKomi(r.White.wholePoints()+r.Rules.handicapPoints(r.Handicap)+forWhite-r.Black.wholePoints(), r.Komi)
	o := Outcome{Margin: math.Abs(whiteLead)}
	switch {
	case whiteLead > 0:
		o.Winner = board.White
	case whiteLead < 0, r.Rules == Ing:
		o.Winner = board.Black
	}
	return o
}

// finish plays the dame of a counted position, and says what that changes.
func (r *Result) finish(ctx context.Context, final *board.Board, pos *position) error {
	count := endgame.Count{Board: final, Dead: pos.allDead(), Neutral: pos.neutral().And(pos.open)}
	seki, falseEyes := board.SetOf(r.SekiPoints...), board.SetOf(r.FalseEyes...)
	for _, c := range players {
		surrounded := pos.surrounded(c)
		count.Territory[c], count.FalseEyes[c] = surrounded.Without(seki).Without(falseEyes), surrounded.And(falseEyes)
	}
	play := endgame.PlayDame
	if r.Rules.CountsArea() {
		play = endgame.FindCapturable
	}
	finish, err := play(ctx, count)
	if err != nil {
		return err
	}
	change := func(c board.Color) int { return finish.Gains[c].Len() - finish.Fills[c].Len() }
	r.AfterFills = r.outcome(change(board.White) - change(board.Black))
	r.ForcedFills = finish.Fills[board.Black].Or(finish.Fills[board.White]).Sorted()
	r.warnOfFills(finish)
	r.warnIfUnsettled(finish)
	return nil
}

// tally counts the points that c has on the board and in prisoners, and marks the former in r.Ownership.
func (r *Result) tally(pos *position, c board.Color, uncounted exclusions) Tally {
	var t Tally
	territory := pos.surrounded(c).Without(uncounted.seki).Without(uncounted.falseEyes)
	var stones board.PointSet
	if r.Rules.CountsArea() {
		stones = pos.live[c]
	} else {
		t.Prisoners = r.takenBy(c) + pos.dead[c.Opponent()].Len()
	}
	t.Territory, t.Stones = territory.Len(), stones.Len()
	for p := range territory.Or(stones).Points() {
		r.Ownership.Set(p, c)
	}
	return t
}

// plusKomi adds as on paper: to as many decimals as the komi has, so that 6.3 - 6 is 0.3, and never to -0.
func plusKomi(points int, komi float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(komi, 'f', -1, 64), ".")
	sum, _ := strconv.ParseFloat(strconv.FormatFloat(float64(points)+komi, 'f', len(decimals), 64), 64)
	return sum
}

// A Warning is a reason to look twice at a result.
type Warning struct {
	Code   WarningCode
	Detail string
}

// A WarningCode is a stable name for a kind of Warning.
type WarningCode string

// The kinds of warning.
const (
	RulesAssumed      WarningCode = "rules_assumed"
	KomiAssumed       WarningCode = "komi_assumed"
	CapturesAssumed   WarningCode = "captures_assumed"
	UnsureChains      WarningCode = "unsure_chains"
	NotCounted        WarningCode = "not_counted"
	DiffersFromRecord WarningCode = "differs_from_record"
	MoreGames         WarningCode = "more_games"
	UnclosedRecord    WarningCode = "unclosed_record"
	OpenBorder        WarningCode = "open_border"
	KomiDoubtful      WarningCode = "komi_doubtful"
	HandicapDoubtful  WarningCode = "handicap_doubtful"
	MarksDoubtful     WarningCode = "marks_doubtful"
	StrayMoves        WarningCode = "stray_moves"
	ForcedFill        WarningCode = "forced_fill"
	Unsettled         WarningCode = "unsettled"
)

func (r *Result) warn(code WarningCode, format string, args ...any) {
	r.Warnings = append(r.Warnings, Warning{code, fmt.Sprintf(format, args...)})
}

func (r *Result) warnOfUnsureChains() {
	unsure := 0
	for _, chain := range r.Chains {
		if chain.Unsure {
			unsure++
		}
	}
	if unsure > 0 {
		r.warn(UnsureChains,
			"The estimate is unsure of %d of the %d chains. Have the players confirm the dead stones, and give them as dead.",
			unsure, len(r.Chains))
	}
}

func (r *Result) warnOfOpenBorders(open, hidden leak) {
	switch {
	case !open.gaps.Empty():
		r.OpenPoints = open.gaps.Sorted()
		r.warn(OpenBorder, "A border is open at %v, so %d points count for nobody. "+
			"Close it at the open points, or give any stones that are dead there as dead.", r.OpenPoints[0], open.behind.Len())
	case !hidden.gaps.Empty():
		r.OpenPoints = hidden.gaps.Sorted()
		r.warn(OpenBorder, "A border is open at %v, so %d points are nobody's yet, and the count only guesses at the stones there. "+
			"Close it, or give the dead stones as dead.", r.OpenPoints[0], hidden.behind.Len())
	}
}

func (r *Result) warnOfFills(finish endgame.Finish) {
	if r.AfterFills == r.Outcome {
		return
	}
	var changes []string
	for _, c := range players {
		name := map[board.Color]string{board.Black: "Black", board.White: "White"}[c]
		if fills := finish.Fills[c].Sorted(); fills != nil {
			changes = append(changes, fmt.Sprintf("%s must fill %s", name, pointsFrom(fills)))
		}
		if gains := finish.Gains[c].Sorted(); gains != nil {
			changes = append(changes, fmt.Sprintf("%s encloses %s", name, pointsFrom(gains)))
		}
	}
	r.warn(ForcedFill, "The board counts as %v, but as %v once the dame are played: %s.", r.Outcome, r.AfterFills, strings.Join(changes, "; "))
}

// pointsFrom says how many points there are, and where the first is.
func pointsFrom(points []board.Point) string {
	if len(points) == 1 {
		return fmt.Sprintf("1 point, at %v", points[0])
	}
	return fmt.Sprintf("%d points, the first at %v", len(points), points[0])
}

func (r *Result) warnIfUnsettled(finish endgame.Finish) {
	const opening = "Play has not ended, so either result may be wrong: "
	switch {
	case !finish.Kos.Empty():
		r.warn(Unsettled, opening+"the stone at %v can be taken in a ko.", finish.Kos.Sorted()[0])
	case !finish.Capturable.Empty():
		r.warn(Unsettled, opening+"stones that count as alive can be captured, at or near %v.", finish.Capturable.Sorted()[0])
	case !finish.Valuable.Empty():
		r.warn(Unsettled, opening+"%v is worth a point, since it threatens to capture unless the other player takes it first.",
			finish.Valuable.Sorted()[0])
	case finish.TooLong:
		r.warn(Unsettled, opening+"too much is left to read out, so no forced fills were looked for.")
	}
}
