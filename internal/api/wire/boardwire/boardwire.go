// Package boardwire is the codec of the two routes for Go boards: /territory and /territory/score.
package boardwire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-playground/validator/v10"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
)

// MaxBody is the limit on a body that holds a board, in bytes.
const MaxBody = 40 << 20

var checker = wire.NewChecker(map[string]wire.Rule{"rules": {
	Holds: func(f validator.FieldLevel) bool {
		_, known := scoring.ParseRules(f.Field().String())
		return known
	},
	Describe: func(e validator.FieldError) string {
		return fmt.Sprintf("must be one of %s, not %.60q", strings.Join(scoring.RuleNames(), ", "), e.Value())
	},
}})

func onBoard(p wire.Point) board.Point { return board.Point{X: p.X.AsInt(), Y: p.Y.AsInt()} }

// An option is a field that may be given in the query instead, as it must be beside an SGF file.
type option struct {
	name   string
	inBody bool
	read   func() error // from the query into the field
}

func (m *positionFields) deadOption(q wire.Query) option {
	return option{"dead", m.Dead != nil, func() error {
		points, err := q.Points("dead", -1)
		m.Dead = make(deadList, len(points))
		for i, p := range points {
			m.Dead[i] = onBoard(p)
		}
		return err
	}}
}

func readOptions(q wire.Query, options ...option) error {
	for _, o := range options {
		if !q.Has(o.name) {
			continue
		}
		if o.inBody {
			return problem.Malformed.Errorf("%s is repeated: it is in both the body and the query", o.name)
		}
		if err := o.read(); err != nil {
			return err
		}
	}
	return nil
}

// validateWithOptions is validate for a request that options were read into. It names those as the query's.
func validateWithOptions[T any](request *T, q wire.Query) error {
	err := checker.Check(request)
	if p, ok := errors.AsType[*problem.Error](err); ok {
		if name, _, _ := strings.Cut(p.Fields[0].Pointer[1:], "/"); q.Has(name) {
			return wire.InvalidParameter(name, "%s", p.Fields[0].Detail)
		}
	}
	return err
}
