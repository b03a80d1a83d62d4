package servertest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

// A Point is a point as responses have it.
type Point struct{ X, Y int }

// A Claim is a claim as responses have it.
type Claim struct {
	ID          int
	Asteroid    string
	Owner       string
	Plot        [4]Point
	LongestSide int    `json:"longest_side"`
	StakedAt    string `json:"staked_at"`
	Ref         string
	ExpiresAt   string `json:"expires_at"`
	Replaces    int
	Redacted    bool
}

// Path is the path of the claim.
func (c Claim) Path() string { return fmt.Sprint("/claims/", c.ID) }

// An Event is an event as the history and the feed have it.
type Event struct {
	Position         int
	Type, At, By     string
	Reason, Checksum string
	Claim            Claim
	Asteroid         struct {
		Name    string
		MaxSide int `json:"max_side"`
	}
}

// A Problem is a problem document.
type Problem struct {
	Code, Detail string
	Errors       []struct{ Pointer, Detail string }
	Conflict     Claim
	Index        *int
	OpensAt      string `json:"opens_at"`
}

// A Stake is a request for the plot of Width by Height whose top-left corner is X, Y.
type Stake struct {
	X, Y, Width, Height int
	Owner, Asteroid     string
	Override            bool
	Ref, StakedAt       string
	MaxShift            int
	ExpiresAt           string
}

// String is the body of the request.
func (s Stake) String() string {
	rest, _ := json.Marshal(struct {
		Owner     string `json:"owner,omitempty"`
		Asteroid  string `json:"asteroid,omitempty"`
		Override  bool   `json:"override"`
		Ref       string `json:"ref,omitempty"`
		StakedAt  string `json:"staked_at,omitempty"`
		MaxShift  int    `json:"max_shift,omitempty"`
		ExpiresAt string `json:"expires_at,omitempty"`
	}{s.Owner, s.Asteroid, s.Override, s.Ref, s.StakedAt, s.MaxShift, s.ExpiresAt})
	return fmt.Sprintf(`{"plot":%s,%s`, s.Corners(), rest[1:])
}

// Resize is the body of a request that gives a claim this plot.
func (s Stake) Resize() string {
	return fmt.Sprintf(`{"plot":%s,"override":%t}`, s.Corners(), s.Override)
}

// Corners is the plot, as requests have it.
func (s Stake) Corners() string {
	return fmt.Sprintf(`[{"x":%[1]d,"y":%[2]d},{"x":%[3]d,"y":%[2]d},{"x":%[1]d,"y":%[4]d},{"x":%[3]d,"y":%[4]d}]`,
		s.X, s.Y, s.X+s.Width, s.Y+s.Height)
}

// Check is the path that asks whether the plot is staked on the default asteroid.
func (s Stake) Check() string {
	return fmt.Sprintf("/claims/check?plot=%[1]d,%[2]d,%[3]d,%[2]d,%[1]d,%[4]d,%[3]d,%[4]d", s.X, s.Y, s.X+s.Width,
		s.Y+s.Height)
}

// Batch is the body of a batch of stakes.
func Batch(stakes ...Stake) string {
	bodies := make([]json.RawMessage, len(stakes))
	for i, s := range stakes {
		bodies[i] = json.RawMessage(s.String())
	}
	body, _ := json.Marshal(map[string][]json.RawMessage{"claims": bodies})
	return string(body)
}

// Stake makes a stake that must be granted.
func (c Client) Stake(tb testing.TB, s Stake) Claim {
	tb.Helper()
	return Decode[Claim](tb, c.Post(tb, "/claims", s.String(), 201))
}

// HoldBriefly makes a stake a hold that ends within milliseconds, or as soon after as a busy machine allows.
func (c Client) HoldBriefly(tb testing.TB, s Stake) Claim {
	tb.Helper()
	for lasting := 20 * time.Millisecond; ; lasting *= 2 {
		s.ExpiresAt = time.Now().Add(lasting).Format(time.RFC3339Nano)
		response, err := c.Try("POST", "/claims", s.String())
		if err == nil && response.Status == 201 {
			return Decode[Claim](tb, response)
		}
		if response.Status != 422 || lasting > time.Minute { // 422 says that the time had passed when the stake arrived.
			tb.Fatalf("%s: %v %s", s, err, response.Body)
		}
	}
}

// Item is the stake as a change of a transaction.
func (s Stake) Item() string { return `{"stake":` + s.String() + "}" }

// Item is a change to the claim in a transaction. Its fields are JSON, such as "owner":"bo".
func (c Claim) Item(kind string, fields ...string) string {
	return fmt.Sprintf(`{%q:{%s}}`, kind, strings.Join(append([]string{fmt.Sprint(`"id":`, c.ID)}, fields...), ","))
}

// Transaction is the body of a transaction.
func Transaction(items ...string) string { return `{"changes":[` + strings.Join(items, ",") + "]}" }

// Results are the response to a batch or a transaction.
type Results struct {
	Results []struct {
		Status  int
		Claim   Claim
		Problem Problem
	}
}

// Statuses are those of the results, in order.
func (r Results) Statuses() (statuses []int) {
	for _, result := range r.Results {
		statuses = append(statuses, result.Status)
	}
	return statuses
}

// Claims are those of the results, in order. That of a release is zero.
func (r Results) Claims() (claims []Claim) {
	for _, result := range r.Results {
		claims = append(claims, result.Claim)
	}
	return claims
}

// Transact makes a transaction that must succeed.
func (c Client) Transact(tb testing.TB, items ...string) Results {
	tb.Helper()
	return Decode[Results](tb, c.Post(tb, "/claims/transaction", Transaction(items...), 200))
}

// A Page is a page of claims or of history.
type Page struct {
	Claims     []Claim
	Events     []Event
	Position   int
	Checksum   string
	NextCursor string `json:"next_cursor"`
}

// All follows the cursors from a path that has a query, and returns all its pages as one.
func (c Client) All(tb testing.TB, path string) (all Page) {
	tb.Helper()
	for cursor := ""; ; {
		response, err := c.Try("GET", path+cursor, "")
		if err != nil || response.Status != 200 {
			tb.Fatalf("GET %s: %v %s", path+cursor, err, response.Body)
		}
		page := Decode[Page](tb, response)
		all.Claims, all.Events = append(all.Claims, page.Claims...), append(all.Events, page.Events...)
		all.Position, all.Checksum = page.Position, page.Checksum
		if page.NextCursor == "" {
			return all
		}
		cursor = "&cursor=" + url.QueryEscape(page.NextCursor)
	}
}
