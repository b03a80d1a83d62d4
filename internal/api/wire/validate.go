package wire

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/go-playground/validator/v10"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/land"
)

// maxFieldErrors keeps the reply to a body that is wrong all over small.
const maxFieldErrors = 16

var checker = func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(memberName)
	for tag, holds := range map[string]validator.Func{
		"given":      func(f validator.FieldLevel) bool { return Int(f.Field().Int()) != absent },
		"coordinate": func(f validator.FieldLevel) bool { return isCoordinate(Int(f.Field().Int())) },
		"corners": func(f validator.FieldLevel) bool {
			corners, _ := reflect.TypeAssert[*[]corner](f.Field().Addr()) // which, unlike the slice, needs no copy
			return !slices.ContainsFunc(*corners, func(c corner) bool { return !isCoordinate(c.X) || !isCoordinate(c.Y) })
		},
		"rules": func(f validator.FieldLevel) bool {
			_, known := scoring.ParseRules(f.Field().String())
			return known
		},
	} {
		if err := v.RegisterValidation(tag, holds); err != nil {
			panic(err)
		}
	}
	return v
}()

// validate checks a request against its validate tags.
func validate[T any](request *T) error {
	err := checker.Struct(request)
	broken, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	fields := make([]problem.Field, min(len(broken), maxFieldErrors))
	for i := range fields {
		fields[i] = problem.Field{Pointer: pointerTo(broken[i]), Detail: describe(broken[i])}
	}
	return problem.Invalid.With(fields...)
}

// pointerTo turns stakeRequest.plot[2].x into /plot/2/x.
func pointerTo(e validator.FieldError) (pointer string) {
	for _, step := range strings.FieldsFunc(e.Namespace(), func(r rune) bool { return strings.ContainsRune(".[]", r) })[1:] {
		if !strings.ContainsFunc(step, unicode.IsUpper) { // which marks an embedded struct, not a member
			pointer += "/" + step
		}
	}
	return pointer
}

func describe(e validator.FieldError) string {
	switch tag := e.Tag(); {
	case tag == "required" || e.Value() == absent:
		return "is missing"
	case tag == "coordinate":
		return fmt.Sprintf("must be from %d to %d", -land.MaxCoord, land.MaxCoord)
	case tag == "rules":
		return fmt.Sprintf("must be one of %s, not %.60q", strings.Join(scoring.RuleNames(), ", "), e.Value())
	case tag == "len":
		return fmt.Sprintf("must have %s corners, not %d", e.Param(), reflect.ValueOf(e.Value()).Len())
	case tag == "min":
		return "must be at least " + e.Param()
	case tag == "max":
		return "must be at most " + e.Param()
	case tag == "required_with":
		return "is missing, and goes with " + strings.ToLower(e.Param())
	case tag == "excluded_with":
		return "cannot be given together with " + strings.ReplaceAll(strings.ToLower(e.Param()), " ", " or ")
	}
	return "breaks the rule " + e.Tag()
}
