package scoring

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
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
)

func (r *Result) warn(code WarningCode, detail string) {
	r.Warnings = append(r.Warnings, Warning{code, detail})
}

func (r *Result) warnOfUnsureChains() {
	unsure := 0
	for _, chain := range r.Chains {
		if chain.Unsure {
			unsure++
		}
	}
	if unsure > 0 {
		r.warn(UnsureChains, fmt.Sprintf(
			"The estimate is unsure of %d of the %d chains. Have the players confirm the dead stones, and give them as dead.",
			unsure, len(r.Chains)))
	}
}

func (r *Result) compareWith(record *sgf.Record) {
	r.RecordedResult = record.Result
	switch recorded := strings.ToLower(record.Result); {
	case stoppedEarly.MatchString(recorded):
		r.warn(NotCounted, fmt.Sprintf(
			"The game ended without a count (%s), so its last position may be unfinished.", sgf.Quote(record.Result)))
	case r.contradicts(recorded):
		r.warn(DiffersFromRecord, fmt.Sprintf("The count gives %v, but the record says %s.", r, sgf.Quote(record.Result)))
	}
	if record.MoreGames {
		r.warn(MoreGames, "The file holds more than one game, and only the first was scored.")
	}
	if record.Unclosed {
		r.warn(UnclosedRecord, `The record ends without its closing ")". If it was cut short, its last moves are missing.`)
	}
}

// The forms of RE, in lower case.
var (
	stoppedEarly = regexp.MustCompile(`^(?:b|black|w|white) ?\+ ?[rtf]|^void|resign|time|forfeit|中押|中盘|中盤|불계`)
	drawn        = regexp.MustCompile(`^(?:0(?:\.0*)?|draw|jigo)$`)
	won          = regexp.MustCompile(`^(b|black|w|white) ?(?:\+|wins by|won by|$) ?(\d*[.,]\d+|\d+)?`)
)

// contradicts compares as much as the recorded result says: winner and margin, the winner alone, or nothing.
func (r *Result) contradicts(recorded string) bool {
	if drawn.MatchString(recorded) {
		return r.Margin != 0
	}
	parts := won.FindStringSubmatch(recorded)
	if parts == nil {
		return false
	}
	winner := board.White
	if parts[1][0] == 'b' {
		winner = board.Black
	}
	margin, err := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64)
	if err != nil {
		return winner != r.Winner
	}
	return margin != r.Margin || margin != 0 && winner != r.Winner
}
