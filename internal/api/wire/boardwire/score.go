package boardwire

import (
	"strings"

	"gridstake/internal/api/wire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
)

type scoreRequest struct {
	positionFields
	Rules    *string   `json:"rules" validate:"omitnil,rules"`
	Komi     *float64  `json:"komi" validate:"omitnil,min=-10000,max=10000"`
	Handicap *wire.Int `json:"handicap" validate:"omitnil,min=0,max=2704"`
	Captures *captures `json:"captures"`
	Estimate *bool     `json:"estimate"`
	FillDame *bool     `json:"fill_dame"`
}

type captures struct {
	Black *wire.Int `json:"black" validate:"required,min=0,max=1000000"`
	White *wire.Int `json:"white" validate:"required,min=0,max=1000000"`
}

// DecodeGame reads the body and the options of POST /territory/score.
func DecodeGame(body []byte, q wire.Query) (scoring.Game, error) {
	var r scoreRequest
	p, err := readPosition(body, &r, &r.positionFields)
	if err != nil {
		return scoring.Game{}, err
	}
	if err := readOptions(q, r.options(q)...); err != nil {
		return scoring.Game{}, err
	}
	if err := validateWithOptions(&r, q); err != nil {
		return scoring.Game{}, err
	}
	game := scoring.Game{
		Board: p.board, Record: p.record, Komi: r.Komi, Dead: r.Dead,
		Estimate: r.Estimate == nil || *r.Estimate, FillDame: r.FillDame,
	}
	if r.Rules != nil {
		rules, _ := scoring.ParseRules(*r.Rules)
		game.Rules = &rules
	}
	if r.Handicap != nil {
		game.Handicap = new(r.Handicap.AsInt())
	}
	if c := r.Captures; c != nil {
		game.Captures = &board.Captures{Black: c.Black.AsInt(), White: c.White.AsInt()}
	}
	return game, nil
}

func (r *scoreRequest) options(q wire.Query) []option {
	return []option{
		r.deadOption(q),
		{"komi", r.Komi != nil, func() error { return q.Float("komi", &r.Komi) }},
		{"handicap", r.Handicap != nil, func() error { return q.Number("handicap", &r.Handicap) }},
		{"estimate", r.Estimate != nil, func() error { return q.Bool("estimate", &r.Estimate) }},
		{"fill_dame", r.FillDame != nil, func() error { return q.Bool("fill_dame", &r.FillDame) }},
		{"rules", r.Rules != nil, func() error {
			r.Rules = new(q.Get("rules"))
			return nil
		}},
		{"captures", r.Captures != nil, func() error {
			pair, err := q.Points("captures", 1)
			if err == nil {
				r.Captures = &captures{&pair[0].X, &pair[0].Y}
			}
			return err
		}},
	}
}

// A Score is the response of POST /territory/score.
type Score struct {
	Result           string        `json:"result"`
	Winner           string        `json:"winner"`
	Margin           float64       `json:"margin"`
	Count            string        `json:"count"`
	FillDame         bool          `json:"fill_dame"`
	ResultAfterFills string        `json:"result_after_fills"`
	Rules            string        `json:"rules"`
	Komi             float64       `json:"komi"`
	Handicap         int           `json:"handicap"`
	Width            int           `json:"width"`
	Height           int           `json:"height"`
	Board            []string      `json:"board"`
	Captures         captureCounts `json:"captures"`
	Dead             []xy          `json:"dead"`
	DeadSource       string        `json:"dead_source"`
	Ownership        []string      `json:"ownership"`
	Chains           []chain       `json:"chains"`
	Black            tally         `json:"black"`
	White            tally         `json:"white"`
	RecordedResult   string        `json:"recorded_result,omitzero"`
	OpenPoints       []xy          `json:"open_points"`
	SekiPoints       []xy          `json:"seki_points"`
	FalseEyes        []xy          `json:"false_eyes"`
	ForcedFills      []xy          `json:"forced_fills"`
	Warnings         []warning     `json:"warnings"`
}

type captureCounts struct {
	Black int `json:"black"`
	White int `json:"white"`
}

type xy struct {
	X int `json:"x"`
	Y int `json:"y"`
}

type chain struct {
	Color  string `json:"color"`
	Points []xy   `json:"points"`
	Dead   bool   `json:"dead"`
	Unsure bool   `json:"unsure"`
}

type tally struct {
	Territory    int     `json:"territory"`
	Stones       int     `json:"stones"`
	Prisoners    int     `json:"prisoners"`
	Compensation float64 `json:"compensation"`
	Total        float64 `json:"total"`
}

type warning struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// ScoreOf returns the response for the count of a game that ended on a board.
func ScoreOf(on *board.Board, r *scoring.Result) Score {
	s := Score{
		Result: r.String(), Winner: r.Winner.String(), Margin: r.Margin,
		Count: r.Count.String(), FillDame: r.FillDame, ResultAfterFills: r.AfterFills.String(),
		Rules: r.Rules.String(), Komi: r.Komi, Handicap: r.Handicap,
		Width: on.Width(), Height: on.Height(), Board: on.Rows(), Captures: captureCounts(r.Captures),
		Dead: pointList(r.Dead), DeadSource: string(r.DeadSource),
		Black: tally(r.Black), White: tally(r.White), RecordedResult: r.RecordedResult,
		OpenPoints: pointList(r.OpenPoints), SekiPoints: pointList(r.SekiPoints), FalseEyes: pointList(r.FalseEyes),
		ForcedFills: pointList(r.ForcedFills),
	}
	for _, row := range r.Ownership.Rows() {
		s.Ownership = append(s.Ownership, strings.ToLower(row))
	}
	for _, c := range r.Chains {
		s.Chains = append(s.Chains, chain{c.Color.String(), pointList(c.Stones), c.Dead, c.Unsure})
	}
	for _, w := range r.Warnings {
		s.Warnings = append(s.Warnings, warning{string(w.Code), w.Detail})
	}
	return s
}

func pointList(points []board.Point) []xy {
	list := make([]xy, len(points))
	for i, p := range points {
		list[i] = xy(p)
	}
	return list
}
