package web_test

import (
	"net/http"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestFilesAreServedUnderAPolicyAndRevalidated(t *testing.T) {
	server := servertest.Start(t)
	for path, mediaType := range map[string]string{
		"/":                          "text/html",
		"/?from=a-link":              "text/html",
		"/assets/main.js":            "/javascript",
		"/assets/claims/tab.js":      "/javascript",
		"/docs/":                     "text/html",
		"/docs":                      "text/html",
		"/docs/swagger-ui.css":       "text/css",
		"/docs/swagger-ui-bundle.js": "/javascript",
	} {
		t.Run(path, func(t *testing.T) {
			header := fetch(t, server.Client, path, http.StatusOK).Header
			if got := header.Get("Content-Type"); !strings.Contains(got, mediaType) {
				t.Errorf("the type is %q", got)
			}
			policy := header.Get("Content-Security-Policy")
			if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("the policy is %q", policy)
			}
			if got := header.Get("Cache-Control"); got != "no-cache" {
				t.Errorf("Cache-Control is %q", got)
			}
			fetch(t, server.With("If-None-Match", header.Get("ETag")), path, http.StatusNotModified)
		})
	}

	plain := fetch(t, server.With("Accept-Encoding", "identity"), "/docs/swagger-ui.css", http.StatusOK)
	if !strings.Contains(plain.Body, ".swagger-ui") {
		t.Errorf("a client without gzip got %.40q", plain.Body)
	}
}

func TestAMissingFileIsAProblem(t *testing.T) {
	server := servertest.Start(t)
	for _, path := range []string{
		"/assets/absent.js", "/assets/..", "/assets/..%2Fpage.html", "/assets/../page.html", "/assets/claims",
		"/docs/absent.css", "/docs/.",
	} {
		response := fetch(t, server.Client, path, http.StatusNotFound)
		if code := servertest.Decode[servertest.Problem](t, response).Code; code != "not_found" {
			t.Errorf("%s has the code %q", path, code)
		}
	}
}

func fetch(t *testing.T, client servertest.Client, path string, status int) servertest.Response {
	t.Helper()
	response, err := client.Try(http.MethodGet, path, "")
	if err != nil || response.Status != status {
		t.Fatalf("GET %s: status %d, error %v; want %d", path, response.Status, err, status)
	}
	return response
}
