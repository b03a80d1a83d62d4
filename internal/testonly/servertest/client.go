package servertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

var transport = &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 5 * time.Second}

// A Client sends requests to one server.
type Client struct {
	URL    string
	header http.Header
	loose  bool
}

// With returns a client that also sends a header.
func (c Client) With(name, value string) Client {
	c.header = c.header.Clone()
	if c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return c
}

// As returns a client that sends a bearer token.
func (c Client) As(token string) Client { return c.With("Authorization", "Bearer "+token) }

// Loose returns a client whose requests may succeed in spellings that openapi.yaml gives only in prose.
func (c Client) Loose() Client {
	c.loose = true
	return c
}

// A Response is a whole response.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Open sends a request, and leaves the body of the response to the caller.
func (c Client) Open(method, path, body string) (*http.Response, error) {
	request, err := c.request(method, path, body)
	if err != nil {
		return nil, err
	}
	return (&http.Client{Transport: transport, Timeout: 2 * time.Minute}).Do(request)
}

func (c Client) request(method, path, body string) (*http.Request, error) {
	request, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for name := range c.header {
		request.Header.Set(name, c.header.Get(name))
	}
	request.Host = cmp.Or(c.header.Get("Host"), request.Host)
	return request, nil
}

// Try sends a request to a server that may be gone, and checks nothing.
func (c Client) Try(method, path, body string) (Response, error) {
	response, err := c.Open(method, path, body)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(text)}, err
}

// Do sends a request, checks it and its response against openapi.yaml, and requires a status.
func (c Client) Do(tb testing.TB, method, path, body string, status int) Response {
	tb.Helper()
	response, err := c.Try(method, path, body)
	if err == nil && response.Status != status {
		err = fmt.Errorf("the status is %d, not %d", response.Status, status)
	}
	if err == nil {
		err = c.checkAgainstSpec(method, path, body, response)
	}
	if err != nil {
		tb.Fatalf("%s %.200s %.200q: %v\n%.1000s", method, path, body, err, response.Body)
	}
	return response
}

// Get is Do for a GET that must succeed.
func (c Client) Get(tb testing.TB, path string) Response {
	tb.Helper()
	return c.Do(tb, http.MethodGet, path, "", http.StatusOK)
}

// Post is Do for a POST.
func (c Client) Post(tb testing.TB, path, body string, status int) Response {
	tb.Helper()
	return c.Do(tb, http.MethodPost, path, body, status)
}

// Metric returns the value of a series, such as gridstake_claims_total{outcome="granted"}, which must exist.
func (c Client) Metric(tb testing.TB, series string) float64 {
	tb.Helper()
	value, found := ParseMetric(c.Get(tb, "/metrics").Body, series)
	if !found {
		tb.Fatalf("/metrics lacks %s", series)
	}
	return value
}

// ParseMetric finds the value of a series in a response of /metrics.
func ParseMetric(response, series string) (value float64, found bool) {
	_, rest, _ := strings.Cut(response, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// Decode returns the JSON of a response.
func Decode[T any](tb testing.TB, response Response) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(response.Body), &value); err != nil {
		tb.Fatalf("%v: %.1000s", err, response.Body)
	}
	return value
}
