package wire

import (
	"errors"
	"strings"
	"unicode"

	"github.com/go-playground/validator/v10"

	"gridstake/internal/api/problem"
)

// maxFieldErrors keeps the response to a body that is wrong all over small.
const maxFieldErrors = 16

// A Rule is a validate tag that a codec adds to the validator's own.
type Rule struct {
	Holds validator.Func
	// Describe completes a sentence whose subject is the field that breaks the rule.
	Describe func(validator.FieldError) string
	// FieldErrors stands in for Describe where parts of the field may be wrong. Its pointers start at the field.
	FieldErrors func(validator.FieldError) []problem.Field
}

// A Checker checks requests against their validate tags.
type Checker struct {
	validator *validator.Validate
	rules     map[string]Rule
}

// NewChecker returns a checker that also knows some rules, by their tags.
func NewChecker(rules map[string]Rule) *Checker {
	c := &Checker{validator.New(validator.WithRequiredStructEnabled()), rules}
	c.validator.RegisterTagNameFunc(fieldName)
	isGiven := func(f validator.FieldLevel) bool { return Int(f.Field().Int()) != Absent }
	err := c.validator.RegisterValidation("given", isGiven)
	for tag, rule := range rules {
		err = errors.Join(err, c.validator.RegisterValidation(tag, rule.Holds))
	}
	if err != nil {
		panic(err)
	}
	return c
}

// Check takes a pointer to a request, and returns a problem that names each field that is wrong.
func (c *Checker) Check(request any) error {
	err := c.validator.Struct(request)
	broken, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	var fields []problem.Field
	for _, e := range broken[:min(len(broken), maxFieldErrors)] {
		for _, field := range c.fieldErrors(e) {
			fields = append(fields, problem.Field{Pointer: pointerTo(e) + field.Pointer, Detail: field.Detail})
		}
	}
	return problem.Invalid.With(fields...)
}

// CheckQuery is Check for a struct that holds the parameters of a query. It names the first that is wrong.
func (c *Checker) CheckQuery(parameters any) error {
	err := c.validator.Struct(parameters)
	if broken, ok := errors.AsType[validator.ValidationErrors](err); ok {
		return InvalidParameter(broken[0].Field(), "%s", c.describe(broken[0]))
	}
	return err
}

func (c *Checker) fieldErrors(e validator.FieldError) []problem.Field {
	if fieldErrors := c.rules[e.Tag()].FieldErrors; fieldErrors != nil {
		return fieldErrors(e)
	}
	return []problem.Field{{Detail: c.describe(e)}}
}

// pointerTo turns stakeRequest.plot[2].x into /plot/2/x.
func pointerTo(e validator.FieldError) (pointer string) {
	steps := strings.FieldsFunc(e.Namespace(), func(r rune) bool { return strings.ContainsRune(".[]", r) })
	for _, step := range steps[1:] {
		if !strings.ContainsFunc(step, unicode.IsUpper) { // which marks an embedded struct, not a field
			pointer += "/" + step
		}
	}
	return pointer
}

func (c *Checker) describe(e validator.FieldError) string {
	if e.Tag() == "required" || e.Value() == Absent {
		return "is missing"
	}
	if rule, ours := c.rules[e.Tag()]; ours {
		return rule.Describe(e)
	}
	switch e.Tag() {
	case "min":
		return "must be at least " + e.Param()
	case "max":
		return "must be at most " + e.Param()
	case "required_with":
		return "is missing, and goes with " + strings.ToLower(e.Param())
	case "excluded_with":
		return "cannot be given together with " + strings.ReplaceAll(strings.ToLower(e.Param()), " ", " or ")
	}
	return "breaks the rule " + e.Tag()
}
