package wire

import (
	"strconv"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
)

type scoreRequest struct {
	positionMembers
	Rules    *string   `json:"rules" validate:"omitnil,rules"`
	Komi     *float64  `json:"komi" validate:"omitnil,min=-10000,max=10000"`
	Handicap *Int      `json:"handicap" validate:"omitnil,min=0,max=2704"`
	Captures *captures `json:"captures"`
	Estimate *bool     `json:"estimate"`
}

type captures struct {
	Black *Int `json:"black" validate:"required,min=0,max=1000000"`
	White *Int `json:"white" validate:"required,min=0,max=1000000"`
}

// DecodeGame reads the body and the options of POST /territory/score.
func DecodeGame(body []byte, q Query) (scoring.Game, error) {
	var r scoreRequest
	p, err := readPosition(body, &r, &r.positionMembers)
	if err != nil {
		return scoring.Game{}, err
	}
	if err := q.readOptions(r.options(q)...); err != nil {
		return scoring.Game{}, err
	}
	if err := validateWithOptions(&r, q); err != nil {
		return scoring.Game{}, err
	}
	game := scoring.Game{Board: p.board, Record: p.record, Komi: r.Komi, Dead: r.Dead, Estimate: r.Estimate == nil || *r.Estimate}
	if r.Rules != nil {
		rules, _ := scoring.ParseRules(*r.Rules)
		game.Rules = &rules
	}
	if r.Handicap != nil {
		game.Handicap = new(r.Handicap.int())
	}
	if c := r.Captures; c != nil {
		game.Captures = &board.Captures{Black: c.Black.int(), White: c.White.int()}
	}
	return game, nil
}

func (r *scoreRequest) options(q Query) []option {
	return []option{
		r.deadOption(q),
		{"komi", r.Komi != nil, func() error { return q.float("komi", &r.Komi) }},
		{"handicap", r.Handicap != nil, func() error { return q.number("handicap", &r.Handicap) }},
		{"estimate", r.Estimate != nil, func() error { return q.bool("estimate", &r.Estimate) }},
		{"rules", r.Rules != nil, func() error {
			r.Rules = new(q["rules"])
			return nil
		}},
		{"captures", r.Captures != nil, func() error {
			pair, err := q.points("captures", 1)
			if err == nil {
				r.Captures = &captures{&pair[0].X, &pair[0].Y}
			}
			return err
		}},
	}
}

// Score appends the count of a game that ended on a board.
func (b Buffer) Score(on *board.Board, r *scoring.Result) Buffer {
	b = b.raw(`{"result":`).string(r.String()).raw(`,"winner":`).string(r.Winner.String()).raw(`,"margin":`).float(r.Margin).
		raw(`,"rules":`).string(r.Rules.String()).raw(`,"komi":`).float(r.Komi).raw(`,"handicap":`).int(int64(r.Handicap)).
		raw(",").size(on).raw(`,"board":`).rows(on, strings.ToUpper).
		raw(`,"captures":{"black":`).int(int64(r.Captures.Black)).raw(`,"white":`).int(int64(r.Captures.White)).
		raw(`},"dead":`).pointList(r.Dead).raw(`,"dead_source":`).string(string(r.DeadSource)).
		raw(`,"ownership":`).rows(r.Ownership, strings.ToLower).raw(`,"chains":[`)
	for i, c := range r.Chains {
		b = b.comma(i).raw(`{"color":`).string(c.Color.String()).raw(`,"points":`).pointList(c.Stones).
			raw(`,"dead":`).bool(c.Dead).raw(`,"unsure":`).bool(c.Unsure).raw("}")
	}
	b = b.raw(`],"black":`).tally(r.Black).raw(`,"white":`).tally(r.White)
	if r.RecordedResult != "" {
		b = b.raw(`,"recorded_result":`).string(r.RecordedResult)
	}
	b = b.raw(`,"warnings":[`)
	for i, w := range r.Warnings {
		b = b.comma(i).raw(`{"code":`).string(string(w.Code)).raw(`,"detail":`).string(w.Detail).raw("}")
	}
	return b.raw("]}")
}

func (b Buffer) float(f float64) Buffer { return strconv.AppendFloat(b, f, 'f', -1, 64) }

func (b Buffer) rows(of *board.Board, letterCase func(string) string) Buffer {
	b = b.raw("[")
	for y, row := range of.Rows() {
		b = b.comma(y).string(letterCase(row))
	}
	return b.raw("]")
}

func (b Buffer) pointList(points []board.Point) Buffer {
	b = b.raw("[")
	for i, p := range points {
		b = b.comma(i).xy(int64(p.X), int64(p.Y))
	}
	return b.raw("]")
}

func (b Buffer) tally(t scoring.Tally) Buffer {
	return b.raw(`{"territory":`).int(int64(t.Territory)).raw(`,"stones":`).int(int64(t.Stones)).
		raw(`,"prisoners":`).int(int64(t.Prisoners)).raw(`,"compensation":`).float(t.Compensation).
		raw(`,"total":`).float(t.Total).raw("}")
}
