package wire

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gridstake/internal/api/problem"
)

// A Query is the parameters of a request.
type Query struct {
	// Format is the form that the client wants the response in. It is empty where the client has no preference.
	Format Format
	values map[string]string // by name, in lower case
}

// lists are the parameters that hold several values, on whichever route takes them.
var lists = []string{"bbox", "plot", "point", "dead", "captures", "type"}

// ParseQuery reads a query that may hold each of the known parameters once.
// A list may instead come as one parameter for each value, as generated clients send it.
func ParseQuery(raw string, known []string) (Query, error) {
	if raw == "" {
		return Query{}, nil
	}
	parsed, err := url.ParseQuery(raw)
	if err != nil {
		return Query{}, problem.Malformed.Errorf("the query cannot be read: %.200v", err)
	}
	q := Query{values: make(map[string]string, len(parsed))}
	for given, values := range parsed {
		name := strings.ToLower(given)
		if !slices.ContainsFunc(known, func(k string) bool { return strings.ToLower(k) == name }) {
			return q, problem.Malformed.Errorf("the query parameter %.60q is not known; this route takes %s",
				given, strings.Join(known, ", "))
		}
		if q.Has(name) || len(values) > 1 && !isSpreadList(name, values) {
			return q, problem.Malformed.Errorf("the query parameter %s is repeated", name)
		}
		q.values[name] = strings.Join(values, ",")
	}
	return q, nil
}

// isSpreadList reports whether the values of a parameter are the single values of one list.
func isSpreadList(name string, values []string) bool {
	return slices.Contains(lists, name) &&
		!slices.ContainsFunc(values, func(v string) bool { return strings.Contains(v, ",") })
}

// Has reports whether a parameter is given.
func (q Query) Has(name string) bool {
	_, given := q.values[name]
	return given
}

// Get returns the text of a parameter, which is empty if it is not given.
func (q Query) Get(name string) string { return q.values[name] }

// Text returns a parameter as an optional field, which is nil if the parameter is not given.
func (q Query) Text(name string) *string {
	if !q.Has(name) {
		return nil
	}
	return new(q.Get(name))
}

// Malformed rejects a parameter that cannot be read, saying what it should have been.
func (q Query) Malformed(name, want string) error {
	return problem.Malformed.Errorf("the query parameter %s must be %s, not %.60q", name, want, q.Get(name))
}

// InvalidParameter rejects the value of a parameter. The format completes a sentence whose subject is that parameter.
func InvalidParameter(name, format string, args ...any) error {
	return problem.Invalid.Errorf("the query parameter "+name+" "+format, args...)
}

// Number reads a parameter into an optional field, which it leaves alone if the parameter is not given.
func (q Query) Number(name string, field **Int) error {
	if !q.Has(name) {
		return nil
	}
	n, ok := ParseInt(strings.TrimSpace(q.Get(name)))
	if !ok {
		return q.Malformed(name, wantWhole)
	}
	*field = &n
	return nil
}

// Float is Number for one that need not be whole.
func (q Query) Float(name string, field **float64) error {
	if !q.Has(name) {
		return nil
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(q.Get(name)), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return q.Malformed(name, "a number, such as 6.5")
	}
	*field = &f
	return nil
}

// Bool is Number for true or false.
func (q Query) Bool(name string, field **bool) error {
	if !q.Has(name) {
		return nil
	}
	b, err := strconv.ParseBool(strings.ToLower(q.Get(name)))
	if err != nil {
		return q.Malformed(name, "true or false")
	}
	*field = &b
	return nil
}

// Points reads x,y,x,y... There must be count of them, unless that is negative.
func (q Query) Points(name string, count int) ([]Point, error) {
	var numbers []Int
	if text := strings.TrimSpace(q.Get(name)); text != "" {
		for field := range strings.SplitSeq(text, ",") {
			n, ok := ParseInt(strings.TrimSpace(field))
			if !ok {
				return nil, q.Malformed(name, "whole numbers with commas between them")
			}
			numbers = append(numbers, n)
		}
	}
	if count >= 0 && len(numbers) != 2*count {
		return nil, InvalidParameter(name, "must have %d numbers, not %d", 2*count, len(numbers))
	}
	if len(numbers)%2 != 0 {
		return nil, InvalidParameter(name, "must have an x and a y for each point, but has %d numbers", len(numbers))
	}
	points := make([]Point, len(numbers)/2)
	for i := range points {
		points[i] = Point{numbers[2*i], numbers[2*i+1]}
	}
	return points, nil
}
