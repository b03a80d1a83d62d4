//go:build unix

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestUsersTextStaysTextInTheLogAndNoTokenReachesIt(t *testing.T) {
	t.Parallel()
	const owner = "ada\" status=500 \\n\u2028{\"level\":\"ERROR\"}"
	for format, wantLine := range map[string]string{
		"text": `^time=\S+ level=INFO msg=request method=\w+ route=\S+ status=\d+ duration_ms=\S+ client=[\d.]+ ` +
			`sub="(\\.|[^"\\])*" request_id=\S+( code=\w+)?\n$`,
		"json": `^\{"time":"[^"]+","level":"INFO","msg":"request","method":"\w+","route":"[^"]+","status":\d+,` +
			`"duration_ms":[\d.]+,"client":"[\d.]+","sub":"(\\.|[^"\\])*","request_id":"(\\.|[^"\\])+"(,"code":"\w+")?\}\n$`,
	} {
		t.Run(format, func(t *testing.T) {
			s := servertest.Start(t, "--access-log", "--log-format", format, "--jwt-secret", secret)
			token := strings.TrimSpace(run(t, 0, ".", "token", "--admin", "--jwt-secret", secret, "--owner", owner))
			client := s.As(token)
			client.With("X-Request-Id", `"}{=\`).Stake(t, stake{Width: 1, Height: 1})
			client.With("X-Request-Id", "Bearer "+token).Post(t, "/claims", token, 400)
			s.As(token+"x").Do(t, http.MethodDelete, "/claims/1", "", 401)
			s.Do(t, http.MethodGet, "/claims?access_token="+token, "", 400)
			s.Do(t, http.MethodGet, "/"+token+"%0Alevel=ERROR", "", 404)
			must(t, s.Stop())

			log, signature := s.Log(), token[strings.LastIndex(token, ".")+1:]
			if strings.Contains(log, signature) || strings.Contains(log, "\u2028") ||
				strings.Count(log, `ada\" status=500`) != 2 {
				t.Error("the log holds a token or a raw line separator, or lacks the owner")
			}
			requests := 0
			for line := range strings.Lines(log) {
				if !strings.Contains(line, "request_id") || strings.Contains(line, "/readyz") {
					continue
				}
				requests++
				if !regexp.MustCompile(wantLine).MatchString(line) {
					t.Errorf("a line is out of shape: %s", line)
				}
			}
			if requests != 5 {
				t.Errorf("5 requests made %d lines", requests)
			}
		})
	}
}
