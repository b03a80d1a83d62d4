package api

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

// stall sends a request, or the start of one, and then neither sends nor reads.
func (s service) stall(t *testing.T, request string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_, _ = io.WriteString(conn, request)
	return conn
}

func post(path string, length int, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", path, length, body)
}

func TestAChunkedBodyHasTheSameLimits(t *testing.T) {
	s := start(t, Config{})
	for _, c := range []struct {
		path, body string
		size       int
		status     int
	}{
		{"/claims", plotA.String(), 16 << 10, 201}, {"/claims", plotA.String(), 16<<10 + 1, 413},
		{"/claims/batch", `{"claims":[]}`, 2 << 20, 200}, {"/claims/batch", `{"claims":[]}`, 2<<20 + 1, 413},
		{"/territory", `{"board":["."]}`, freeBody, 200},
	} {
		unmeasured := io.MultiReader(strings.NewReader(c.body + strings.Repeat(" ", c.size-len(c.body))))
		response, err := http.Post(s.URL+c.path, "application/json", unmeasured)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		equal(t, response.StatusCode, c.status)
	}
	response := make([]byte, 12)
	_, _ = io.ReadFull(s.stall(t, post("/territory", 40<<20+1, "")), response)
	equal(t, string(response), "HTTP/1.1 413")
}

func TestABodyThatBreaksOffIsNotActedOn(t *testing.T) {
	s := start(t, Config{})
	conn := s.stall(t, post("/claims", len(plotA.String())+1, plotA.String()))
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	response, _ := io.ReadAll(conn)
	equal(t, strings.HasPrefix(string(response), "HTTP/1.1 400") && strings.Contains(string(response), "broke off"), true)
	s.Do(t, http.MethodGet, "/claims/last", "", 404)
}
