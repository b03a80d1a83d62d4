package scoring

import (
	"fmt"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
)

// settleTerms takes each term from the caller, else from the record, else by assumption with a warning.
func (r *Result) settleTerms(g Game) error {
	var known bool
	if r.Rules, known = g.rules(); !known {
		why := "No rules were given"
		if g.Record != nil && g.Record.Rules != "" {
			why = fmt.Sprintf("The record's rules, %s, are not recognised", sgf.Quote(g.Record.Rules))
		}
		r.warn(RulesAssumed, why+", so Japanese rules were used.")
	}

	var err error
	if r.Handicap, err = g.handicap(); err != nil {
		return err
	}
	if err := r.settleKomi(g); err != nil {
		return err
	}

	switch {
	case g.Captures != nil:
		r.Captures = *g.Captures
	case g.Record != nil:
		r.Captures = g.Record.Captures
	case !r.Rules.CountsArea():
		r.warn(CapturesAssumed, "No captures were given, so none were counted. Under these rules each is a point.")
	}
	return nil
}

func (g Game) rules() (rules Rules, known bool) {
	switch {
	case g.Rules != nil:
		return *g.Rules, true
	case g.Record != nil:
		return ParseRules(g.Record.Rules)
	default:
		return Japanese, false
	}
}

func (g Game) handicap() (int, error) {
	switch {
	case g.Handicap == nil && g.Record != nil:
		return g.Record.Handicap, g.Record.BadHandicap
	case g.Handicap != nil && *g.Handicap >= 2:
		return *g.Handicap, nil
	default:
		return 0, nil
	}
}

func (r *Result) settleKomi(g Game) error {
	switch {
	case g.Komi != nil:
		r.Komi = *g.Komi
	case g.Record == nil:
		r.Komi = r.Rules.usualKomi(r.Handicap)
		r.warn(KomiAssumed, fmt.Sprintf("No komi was given, so the usual %v was used.", r.Komi))
	case g.Record.BadKomi != nil:
		return g.Record.BadKomi
	case g.Record.Komi != nil:
		r.Komi = *g.Record.Komi
	default:
		r.warn(KomiAssumed, "The record has no komi (KM), so 0 was used.")
	}
	r.Komi = plusKomi(0, r.Komi)
	return nil
}

// takenBy returns the stones that c captured in play.
func (r *Result) takenBy(c board.Color) int {
	if c == board.Black {
		return r.Captures.Black
	}
	return r.Captures.White
}
