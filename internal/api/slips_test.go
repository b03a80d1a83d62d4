package api

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gridstake/internal/testonly/corpus"
)

// A slip is a small input with a mistake that real records and diagrams have, and its model-labelled answer.
type slip struct {
	File, Route, Why string
	Response         map[string]json.RawMessage `json:"reply"`      // fields that the response must have
	OrWarning        string                     `json:"or_warning"` // will do in place of Response
	Warning          string
	NoWarning        string  `json:"no_warning"`
	OpenPoint        *[2]int `json:"open_point"`
	Error            string  // a word of the 400
	OrErrorWithout   string  `json:"or_error_without"` // a rejection will do, if it lacks this text
}

func TestSlips(t *testing.T) {
	s := start(t, Config{}).Loose()
	for _, dir := range []string{"go/slips/", "requests/"} {
		for _, want := range corpus.Lines[slip](t, dir+"expected.jsonl") {
			if !strings.HasPrefix(want.Route, "/territory") {
				continue
			}
			t.Run(want.File, func(t *testing.T) {
				response, err := s.Try("POST", want.Route, string(corpus.Read(t, dir+want.File)))
				if err != nil {
					t.Fatal(err)
				}
				rejected := response.Status == 400 || response.Status == 422
				switch {
				case want.Error != "":
					if response.Status != 400 || !strings.Contains(strings.ToLower(response.Body), want.Error) {
						t.Errorf("%s: got %s", want.Why, response.Body)
					}
				case rejected && want.OrErrorWithout != "" && !strings.Contains(response.Body, want.OrErrorWithout):
				case response.Status != 200:
					t.Errorf("%s: got %s", want.Why, response.Body)
				default:
					want.check(t, response.Body)
				}
			})
		}
	}
}

func (want slip) check(t *testing.T, body string) {
	t.Helper()
	warns := func(code string) bool { return strings.Contains(body, `"code":"`+code+`"`) }
	if want.Warning != "" && !warns(want.Warning) || warns(want.NoWarning) {
		t.Errorf("%s: the warnings are wrong in %s", want.Why, body)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(body), &fields); err != nil {
		t.Fatal(err)
	}
	for name, value := range want.Response {
		if !sameJSON(fields[name], value) && !warns(want.OrWarning) {
			t.Errorf("%s: %s is %s, want %s", want.Why, name, fields[name], value)
		}
	}
	open := string(fields["open_points"])
	if p := want.OpenPoint; p != nil && !strings.Contains(open, fmt.Sprintf(`{"x":%d,"y":%d}`, p[0], p[1])) {
		t.Errorf("%s: open at %s, want %v", want.Why, open, *p)
	}
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
