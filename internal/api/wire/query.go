package wire

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gridstake/internal/api/problem"
)

// A Query is the parameters of a request, by their names in lower case.
type Query map[string]string

// ParseQuery reads a query that may hold each of the known parameters once.
func ParseQuery(raw string, known []string) (Query, error) {
	if raw == "" {
		return nil, nil
	}
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, problem.Malformed.Errorf("the query cannot be read: %.200v", err)
	}
	q := make(Query, len(values))
	for given, values := range values {
		name := strings.ToLower(given)
		if !slices.Contains(known, name) {
			return nil, problem.Malformed.Errorf("the query parameter %.60q is not known; this route takes %s", given, strings.Join(known, ", "))
		}
		if q.has(name) || len(values) > 1 {
			return nil, problem.Malformed.Errorf("the query parameter %s is repeated", name)
		}
		q[name] = values[0]
	}
	return q, nil
}

func (q Query) has(name string) bool {
	_, given := q[name]
	return given
}

func (q Query) malformed(name, want string) error {
	return problem.Malformed.Errorf("the query parameter %s must be %s, not %.60q", name, want, q[name])
}

func invalidParameter(name, format string, args ...any) error {
	return problem.Invalid.Errorf("the query parameter "+name+" "+format, args...)
}

// number reads a parameter into an optional member, which it leaves alone if the parameter is not given.
func (q Query) number(name string, member **Int) error {
	if !q.has(name) {
		return nil
	}
	n, ok := parseInt(strings.TrimSpace(q[name]))
	if !ok {
		return q.malformed(name, wantWhole)
	}
	*member = &n
	return nil
}

// float is number for one that need not be whole.
func (q Query) float(name string, member **float64) error {
	if !q.has(name) {
		return nil
	}
	text := strings.TrimSpace(q[name])
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || !decimal.MatchString(text) && !decimal.MatchString("0"+text) {
		return q.malformed(name, "a number, such as 6.5")
	}
	*member = &f
	return nil
}

// bool is number for true or false.
func (q Query) bool(name string, member **bool) error {
	if !q.has(name) {
		return nil
	}
	b, err := strconv.ParseBool(strings.ToLower(q[name]))
	if err != nil {
		return q.malformed(name, "true or false")
	}
	*member = &b
	return nil
}

// points reads x,y,x,y... There must be count of them, unless that is negative.
func (q Query) points(name string, count int) ([]point, error) {
	var numbers []Int
	if text := strings.TrimSpace(q[name]); text != "" {
		for field := range strings.SplitSeq(text, ",") {
			n, ok := parseInt(strings.TrimSpace(field))
			if !ok {
				return nil, q.malformed(name, "whole numbers with commas between them")
			}
			numbers = append(numbers, n)
		}
	}
	if count >= 0 && len(numbers) != 2*count {
		return nil, invalidParameter(name, "must have %d numbers, not %d", 2*count, len(numbers))
	}
	if len(numbers)%2 != 0 {
		return nil, invalidParameter(name, "must have an x and a y for each point, but has %d numbers", len(numbers))
	}
	points := make([]point, len(numbers)/2)
	for i := range points {
		points[i] = point{numbers[2*i], numbers[2*i+1]}
	}
	return points, nil
}
