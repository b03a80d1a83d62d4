package claimwire

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/land"
)

// maxShift is the greatest max_shift.
const maxShift = 1000

var (
	coordinateRange = fmt.Sprintf("from %d to %d", -land.MaxCoord, land.MaxCoord)
	wantCoordinate  = "must be " + coordinateRange
)

// checker has the validate tags of this package. Once it has passed a request, the conversions cannot fail.
var checker = wire.NewChecker(map[string]wire.Rule{
	"asteroid": nameRule(land.ParseAsteroidName),
	"owner":    nameRule(land.ParseOwner),
	"ref":      nameRule(land.ParseRef),
	"owned":    rule("needs an owner, among whose claims it is unique", hasOwner),

	"coordinate": numberRule(wantCoordinate, isCoordinate),
	"shift": numberRule(fmt.Sprintf("must be from 0 to %d", maxShift),
		func(n wire.Int) bool { return 0 <= n && n <= maxShift }),
	"position": {
		Holds:    func(f validator.FieldLevel) bool { return f.Field().Int() >= 0 },
		Describe: func(e validator.FieldError) string { return fmt.Sprint("must be at least 0, not ", e.Value()) },
	},

	// A plot is one tag, since a dive into its corners would double the time that it takes to decode a stake.
	"plot": {
		Holds:       func(f validator.FieldLevel) bool { return !cornersIn(f).plot().Empty() },
		FieldErrors: func(e validator.FieldError) []problem.Field { return e.Value().(corners).fieldErrors() },
	},
	"coordinates": rule("must have coordinates "+coordinateRange,
		func(f validator.FieldLevel) bool { return cornersIn(f).inRange() }),
	"area": rule("must have an area; to ask about one square, write 5,5,6,6",
		func(f validator.FieldLevel) bool { return !cornersIn(f).span().Empty() }),

	"time":       textRule(wantTime, func(text string) bool { return !timeOf(&text).IsZero() }),
	"query_time": textRule(wantTime, func(text string) bool { return !queryTimeOf(&text).IsZero() }),
	"since_1970": rule("must not be before 1970",
		func(f validator.FieldLevel) bool { return timeOf(new(f.Field().String())).Unix() >= 0 }),
	"sort":   textRule("longest", func(text string) bool { return strings.EqualFold(text, "longest") }),
	"filled": rule("must have at least one change", func(f validator.FieldLevel) bool { return f.Field().Len() > 0 }),
})

func rule(words string, holds validator.Func) wire.Rule {
	return wire.Rule{Holds: holds, Describe: func(validator.FieldError) string { return words }}
}

func numberRule(words string, holds func(wire.Int) bool) wire.Rule {
	return rule(words, func(f validator.FieldLevel) bool { return holds(wire.Int(f.Field().Int())) })
}

func textRule(want string, holds func(string) bool) wire.Rule {
	return wire.Rule{
		Holds:    func(f validator.FieldLevel) bool { return holds(f.Field().String()) },
		Describe: func(e validator.FieldError) string { return fmt.Sprintf("must be %s, not %.60q", want, e.Value()) },
	}
}

func nameRule(parse func(string) (string, error)) wire.Rule {
	return wire.Rule{
		Holds: func(f validator.FieldLevel) bool {
			_, err := parse(f.Field().String())
			return err == nil
		},
		Describe: func(e validator.FieldError) string {
			_, err := parse(e.Value().(string))
			return err.Error()
		},
	}
}

func hasOwner(f validator.FieldLevel) bool { return f.Top().Interface().(*stakeRequest).Owner != nil }

// nameOf returns the canonical form of an optional field, which is empty if it is absent.
func nameOf(field *string, parse func(string) (string, error)) (name string) {
	if field != nil {
		name, _ = parse(*field)
	}
	return name
}

const wantTime = "an RFC 3339 time with a zone, such as 2027-01-01T00:00:00Z"

// timeOf reads an RFC 3339 time, in which t and z may be lower case, the T a space, and the offset without its colon.
// It returns the zero Time for a field that is absent, or is no time.
func timeOf(field *string) time.Time {
	if field == nil {
		return time.Time{}
	}
	text := strings.ToUpper(strings.Replace(strings.TrimSpace(*field), " ", "T", 1))
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = time.Parse("2006-01-02T15:04:05Z0700", text)
	}
	if t = t.UTC(); err != nil || t.Year() < 1000 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}

// queryTimeOf is timeOf for a parameter, in which the plus sign of an offset arrives as a space unless the client
// escaped it.
func queryTimeOf(parameter *string) time.Time {
	if parameter == nil {
		return time.Time{}
	}
	text := strings.TrimSpace(*parameter)
	if space := strings.LastIndexByte(text, ' '); space > len(time.DateOnly) {
		text = text[:space] + "+" + text[space+1:]
	}
	return timeOf(&text)
}
