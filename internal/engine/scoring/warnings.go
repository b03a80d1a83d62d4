package scoring

import (
	"fmt"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
)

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
		r.warn(OpenBorder, "A border is open at %v, so %d points are nobody's yet, "+
			"and the count only guesses at the stones there. Close it, or give the dead stones as dead.",
			r.OpenPoints[0], hidden.behind.Len())
	}
}

func (r *Result) warnOfFills() {
	if r.AfterFills == r.BeforeFills {
		return
	}
	var changes []string
	for _, c := range players {
		name := map[board.Color]string{board.Black: "Black", board.White: "White"}[c]
		if fills := r.fills[c].Sorted(); fills != nil {
			changes = append(changes, fmt.Sprintf("%s must fill %s", name, pointsFrom(fills)))
		}
		if gains := r.gains[c].Sorted(); gains != nil {
			changes = append(changes, fmt.Sprintf("%s encloses %s", name, pointsFrom(gains)))
		}
	}
	r.warn(ForcedFill, "The board counts as %v, but as %v once the dame are played: %s.",
		r.BeforeFills, r.AfterFills, strings.Join(changes, "; "))
}

// pointsFrom says how many points there are, and where the first is.
func pointsFrom(points []board.Point) string {
	if len(points) == 1 {
		return fmt.Sprintf("1 point, at %v", points[0])
	}
	return fmt.Sprintf("%d points, the first at %v", len(points), points[0])
}

func (r *Result) warnIfUnsettled(pos *finalBoard, finish endgame.Finish) {
	const opening = "Play has not ended, so the count may be wrong: "
	switch {
	case pos.isUnfinished():
		r.warn(Unsettled, opening+"much of the board is still open.")
	case !finish.Kos.Empty():
		r.warn(Unsettled, opening+"the stone at %v can be taken in a ko.", finish.Kos.Sorted()[0])
	case !finish.Capturable.Empty():
		r.warn(Unsettled, opening+"stones that count as alive can be captured, at or near %v.",
			finish.Capturable.Sorted()[0])
	case !r.FillDame: // The other doubts are about the fills.
	case !finish.Valuable.Empty():
		r.warn(Unsettled, opening+"%v is worth a point, since it threatens to capture "+
			"unless the other player takes it first.", finish.Valuable.Sorted()[0])
	case finish.TooLong:
		r.warn(Unsettled, opening+"too much is left to read out, so the forced fills may be wrong.")
	}
}

// isUnfinished reports whether there are too few stones to divide the board, or more neutral points than dame explain.
func (pos *finalBoard) isUnfinished() bool {
	neutral := pos.neutral()
	for region := range neutral.Pieces() {
		if region.Len() > endgame.LargestDame {
			return true
		}
	}
	return pos.all.Without(pos.open).Len() < min(pos.width, pos.height) || 2*neutral.Len() > pos.all.Len()
}
