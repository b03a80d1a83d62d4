package servertest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A Feed reads Server-Sent Events as a browser does.
type Feed struct {
	LastID string // where to resume
	body   io.ReadCloser
	lines  *bufio.Reader
}

// Follow opens a feed, and reads its first event, which says where it starts.
func (c Client) Follow(path string) (*Feed, error) {
	response, err := c.Open(http.MethodGet, path, "") //nolint:bodyclose // Feed.Close does
	if err != nil {
		return nil, err
	}
	f := &Feed{body: response.Body, lines: bufio.NewReader(response.Body)}
	if ready, err := f.Next(); err != nil || ready.Type != "ready" {
		f.Close()
		return nil, fmt.Errorf("the feed did not start with ready: %s", response.Status)
	}
	return f, nil
}

// Message returns the fields of the next whole message. A comment has the empty name.
func (f *Feed) Message() (map[string]string, error) {
	fields := map[string]string{}
	for {
		line, err := f.lines.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if line == "\n" {
			if id, given := fields["id"]; given {
				f.LastID = id
			}
			return fields, nil
		}
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		fields[name] = value
	}
}

// Next returns the next event.
func (f *Feed) Next() (e Event, err error) {
	var fields map[string]string
	for fields["data"] == "" {
		if fields, err = f.Message(); err != nil {
			return e, err
		}
	}
	err = json.Unmarshal([]byte(fields["data"]), &e)
	if err == nil && (fields["event"] != e.Type || f.LastID != fmt.Sprint(e.Position, "-", e.Checksum)) {
		err = fmt.Errorf("the fields disagree with the data: %v", fields)
	}
	return e, err
}

// Position is that of LastID.
func (f *Feed) Position() (position int) {
	_, _ = fmt.Sscanf(f.LastID, "%d-", &position) // Next has checked the form of the id.
	return position
}

// Close hangs up.
func (f *Feed) Close() { _ = f.body.Close() }
