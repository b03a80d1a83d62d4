package scoring

import (
	"fmt"
	"math"
	"slices"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
)

// checkRecord warns of whatever in a record casts doubt on the count. A term that the caller gave is not doubted.
func (r *Result) checkRecord(g Game, pos *finalBoard) {
	record := g.Record
	r.RecordedResult = record.Result
	if g.Handicap == nil && record.Opening != nil {
		r.checkHandicap(record)
	}
	if r.DeadSource == FromMarkup {
		r.checkMarks(record, pos)
	}
	if r.DeadSource == FromEstimate && record.EmptyMarks && r.Dead != nil {
		r.warn(MarksDoubtful, "The record's TB and TW are empty, but some stones look dead, such as the one at %v. "+
			"The dead stones were estimated: to override that, give them as dead.", r.Dead[0])
	}
	switch {
	case r.Uncounted:
		r.warn(NotCounted, "The record's result, %s, is not a count, so its last position may be unfinished.",
			sgf.Quote(record.Result))
	case r.differs(r.Count, record):
		r.warn(DiffersFromRecord, "The count gives %v, but the record says %s.", r.Count, sgf.Quote(record.Result))
	}
	if record.MoreGames {
		r.warn(MoreGames, "The file holds more than one game, and only the first was scored.")
	}
	if record.StrayMoves {
		r.warn(StrayMoves, `Moves follow the ")" that ends the game, and were not played. `+
			"Look for a stray bracket before them.")
	}
	if record.Unclosed {
		r.warn(UnclosedRecord, `The record ends without its closing ")". If it was cut short, its last moves are missing.`)
	}
}

// recordedMargins returns what the margin of RE may be in points. Chinese records often mean stones.
func (r *Result) recordedMargins(record *sgf.Record) []float64 {
	margin := record.Outcome.Margin
	switch {
	case margin == nil:
		return nil
	case record.Outcome.InStones:
		return []float64{2 * *margin}
	case sgf.IsInQuarters(*margin),
		r.Rules == Chinese && (record.FromFox || record.Komi != nil && sgf.IsInQuarters(*record.Komi)):
		return []float64{*margin, 2 * *margin}
	default:
		return []float64{*margin}
	}
}

// contradicts reports whether the record agrees with neither count.
func (r *Result) contradicts(record *sgf.Record) bool {
	return r.differs(r.BeforeFills, record) && r.differs(r.AfterFills, record)
}

// isConfirmedBy reports whether the players counted the game, and got the same margin.
func (r *Result) isConfirmedBy(record *sgf.Record) bool {
	return record.Outcome.HasMargin() && !r.differs(r.Count, record)
}

// differs compares as much as the recorded result says: winner and margin, the winner alone, or nothing.
func (r *Result) differs(counted Outcome, record *sgf.Record) bool {
	switch outcome := record.Outcome; {
	case outcome.Ending == sgf.Drawn:
		return counted.Margin != 0
	case outcome.Ending != sgf.Won:
		return false
	case outcome.Margin == nil:
		return outcome.Winner != counted.Winner
	default:
		return !slices.Contains(r.recordedMargins(record), counted.Margin) ||
			counted.Margin != 0 && outcome.Winner != counted.Winner
	}
}

// checkKomi replaces a komi of 0 with the usual one, where the record shows that the game had komi. It warns of any
// komi that the players' own count does not confirm.
func (r *Result) checkKomi(record *sgf.Record) {
	const advice = " To override that, give komi."
	confirmed := record.Outcome.HasMargin() && !r.contradicts(record)
	isEven := r.Handicap == 0 && !record.NoKomiHandicap && (record.Opening == nil || record.Opening.Stones < 2)
	foxZero := record.FromFox && record.Komi != nil && r.Komi == 0 && isEven
	usual := r.Rules.usualKomi(r.Handicap > 0 || record.NoKomiHandicap)
	hadKomi := slices.ContainsFunc(r.recordedMargins(record), endsInHalf) || foxZero && !record.Outcome.HasMargin()
	inferred := r.Komi == 0 && !confirmed && hadKomi && endsInHalf(usual)
	if inferred {
		r.applyKomi(usual)
	}
	switch {
	case record.Komi == nil:
		r.warn(KomiAssumed, "The record has no komi (KM), so %v was used."+advice, r.Komi)
	case confirmed:
	case foxZero:
		r.warn(KomiDoubtful, "Fox writes KM[0] for even games that had komi. A komi of %v was used."+advice, r.Komi)
	case inferred:
		r.warn(KomiDoubtful, "KM is 0, but the recorded margin ends in a half, so %v was used."+advice, r.Komi)
	case !r.komiCanGive(record):
		r.warn(KomiDoubtful, "A komi of %v cannot give the recorded result, %s."+advice, r.Komi, sgf.Quote(record.Result))
	case sgf.IsInQuarters(r.Komi):
		r.warn(KomiDoubtful, "The record's komi of %v was taken as points, but may be in stones, "+
			"which are two points each."+advice, r.Komi)
	case math.Abs(r.Komi) > float64(max(record.Board.Width()*record.Board.Height(), largestUsualKomi)):
		r.warn(KomiDoubtful, "The record's komi of %v is more than the whole board."+advice, r.Komi)
	}
}

func endsInHalf(points float64) bool { return math.Mod(math.Abs(points), 1) == 0.5 }

// komiCanGive reports whether the recorded margin is a whole number of points away from the komi.
func (r *Result) komiCanGive(record *sgf.Record) bool {
	margins := r.recordedMargins(record)
	if margins == nil || r.Rules == Ing { // Ing's komi of 8 is often written as 7.5, since Black wins a tie.
		return true
	}
	return slices.ContainsFunc(margins, func(whiteLead float64) bool {
		if record.Outcome.Winner == board.Black {
			whiteLead = -whiteLead
		}
		return math.Abs(math.Remainder(whiteLead-r.Komi, 1)) < 1e-6
	})
}

// checkHandicap warns of stones that are missing, and of others only if the rules give White points for them.
func (r *Result) checkHandicap(record *sgf.Record) {
	switch opening, placed := record.Opening, record.Opening.Stones; {
	case opening.Implied:
		r.warn(HandicapDoubtful, "HA is %d, but the record has no stones for it, so they were put on the star points. "+
			"If they stood elsewhere, add them to the record as AB.", r.Handicap)
	case record.Handicap > 0 && r.Handicap == opening.SetUp: // Black may have moved first all the same.
	case placed < r.Handicap:
		r.warn(HandicapDoubtful, "HA is %d, but Black has %d on the board at White's first move, so stones may be missing. "+
			"Add them to the record, or give handicap.", r.Handicap, placed)
	case placed >= 2 && r.Rules.handicapPoints(placed) != r.Rules.handicapPoints(record.Handicap):
		r.warn(HandicapDoubtful, "Black has %d stones at White's first move, but the record's handicap is %d. "+
			"White got points for a handicap of %d: to override that, give handicap.", placed, record.Handicap, r.Handicap)
	}
}

// checkMarks compares TB and TW with the plain flood fill, because programs differ on false eyes and seki.
func (r *Result) checkMarks(record *sgf.Record, pos *finalBoard) {
	contradicted := 0
	for _, c := range players {
		contradicted += record.Marks[c].And(pos.open).Without(pos.surrounded(c)).Len()
	}
	if contradicted > 0 {
		r.warn(MarksDoubtful, "The record's TB and TW mark %s that the count does not give to that player. "+
			"A dead stone may be unmarked: give the dead stones as dead.", pointsInWords(contradicted))
	}
}

func pointsInWords(n int) string {
	if n == 1 {
		return "1 point"
	}
	return fmt.Sprintf("%d points", n)
}
