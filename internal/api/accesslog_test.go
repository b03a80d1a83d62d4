package api

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gridstake/internal/access"
)

func TestTheAccessLogHasALineForEachRequest(t *testing.T) {
	s, _ := withTokens(t, Config{AccessLog: true})
	var log strings.Builder
	s.log = slog.New(slog.NewJSONHandler(&log, nil))
	token, _ := tokens.Sign(access.Caller{Subject: "ada"}, time.Now().Add(time.Hour))
	for _, c := range []struct {
		method, path, token, id string
		keepsID                 bool
		want                    string
	}{
		{"POST", "/claims", token, "trace-7", true, "POST /claims 201 ada"},
		{"POST", "/claims/1/confirm", token, "", false, "POST /claims/{id}/confirm 403 ada"},
		{"DELETE", "/claims/1", token + "x", "two words", false, "DELETE /claims/{id} 401 "},
		{"BREW", "/nowhere", "", strings.Repeat("x", 129), false, "other unmatched 404 "},
	} {
		log.Reset()
		request, response := httptest.NewRequest(c.method, c.path, strings.NewReader(plotA.String())), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"Bearer " + c.token}, requestIDHeader: {c.id}}
		s.ServeHTTP(response, request)
		var line struct {
			Method, Route, Sub string
			Status             int
			Duration           *float64 `json:"duration_ms"`
			ID                 string   `json:"request_id"`
		}
		if err := json.Unmarshal([]byte(log.String()), &line); err != nil || line.Duration == nil || line.ID == "" {
			t.Fatalf("%v: %s", err, &log)
		}
		equal(t, fmt.Sprintf("%s %s %d %s", line.Method, line.Route, line.Status, line.Sub), c.want)
		equal(t, response.Header().Get(requestIDHeader), line.ID)
		equal(t, line.ID == c.id, c.keepsID)
	}
	equal(t, start(t, Config{}).With(requestIDHeader, "trace-7").Get(t, "/healthz").Header.Get(requestIDHeader), "")
}
