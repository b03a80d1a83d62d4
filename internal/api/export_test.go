package api

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

// readCSV returns the rows under the header.
func readCSV(t *testing.T, file string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func TestTheColumnsOfAnExport(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, stake{X: -3, Y: 1, Width: 5, Height: 2, StakedAt: "2020-01-02T03:04:05Z"})
	s.patchRules(t, `{"hold_seconds":600}`)
	hold := s.Stake(t, stake{X: 9, Width: 1, Height: 1, Owner: `Zoë "Z"; Ltd, 世界`, Ref: "order-1"})
	const header = "id,asteroid,owner,ref,x,y,width,height,staked_at,expires_at,wkt\r\n"
	first := `1,"default",,,-3,1,5,2,2020-01-02T03:04:05.000Z,,"POLYGON((-3 1,2 1,2 3,-3 3,-3 1))"` + "\r\n"
	second := `3,"default","Zoë ""Z""; Ltd, 世界","order-1",9,0,1,1,` + hold.StakedAt + "," + hold.ExpiresAt +
		`,"POLYGON((9 0,10 0,10 1,9 1,9 0))"` + "\r\n"
	for query, rows := range map[string]string{
		"": first + second, "&bbox=0,0,5,5": first, "&ref=order-1": second, "&owner=nobody": "",
	} {
		response := s.Get(t, "/claims?format=csv"+query)
		equal(t, response.Body, header+rows)
		equal(t, response.Header.Get("Content-Type")+" at "+response.Header.Get(positionHeader),
			"text/csv; charset=utf-8 at 3")
	}
	equal(t, s.With("Accept", "text/csv").Get(t, "/claims").Header.Get("Content-Type"), "application/json")
}

func TestAFeedResumesFromAnExportOfItsOwnHistoryOnly(t *testing.T) {
	s, restored := start(t, Config{}), start(t, Config{})
	resume := func() string {
		header := s.Get(t, "/claims?format=csv").Header
		return "/claims/events?after=" + header.Get(positionHeader) + "&checksum=" + header.Get(checksumHeader)
	}
	equal(t, follow(t, s.Client, resume()).Position(), 0)
	s.Stake(t, plotA)
	restored.Stake(t, plotB)
	equal(t, follow(t, s.Client, resume()).Position(), 1)
	wantRejections(t, restored.Client, rejection{"GET " + resume(), "", 409, "diverged", "event 1"})
}

func TestNoNameInAnExportIsAFormula(t *testing.T) {
	s := start(t, Config{})
	s.Do(t, http.MethodPut, "/asteroids/-a1", "{}", 201)
	names := []string{"=1+1", "+1", "-1", "@SUM(A1)", "＝1+1"}
	s.fill(t, len(names), func(i int) stake {
		return stake{X: i, Width: 1, Height: 1, Asteroid: "-a1", Owner: " " + names[i], Ref: names[i]}
	})
	rows := readCSV(t, s.Get(t, "/claims?format=csv").Body)
	for i, name := range names {
		equal(t, [3]string(rows[i][1:4]), [3]string{"'-a1", "'" + name, "'" + name})
	}
}

// A slowClient takes a response in process, and lets something else happen before each write.
type slowClient struct {
	*httptest.ResponseRecorder
	meanwhile func()
}

func (slowClient) SetReadDeadline(time.Time) error  { return nil }
func (slowClient) SetWriteDeadline(time.Time) error { return nil }

func (c slowClient) Write(p []byte) (int, error) {
	c.meanwhile()
	return c.ResponseRecorder.Write(p)
}

func TestAnExportIsExactAtItsPositionWhateverHappensMeanwhile(t *testing.T) {
	const n = 5000
	s := start(t, Config{})
	s.fill(t, n, func(i int) stake { return stake{X: i, Width: 1, Height: 1, Owner: fmt.Sprint("p", i%50)} })
	writes := 0
	client := slowClient{httptest.NewRecorder(), func() {
		writes++
		s.change(t, claim{ID: n - 50*writes}, "transfer", `{"owner":"buyer"}`, 201) // a row that is still to come
		s.change(t, claim{ID: 50 * writes}, "transfer", `{"owner":"buyer"}`, 201)   // and one that has gone out
		s.Do(t, http.MethodDelete, fmt.Sprint("/claims?owner=p", writes), "", 200)
		s.Stake(t, stake{Y: writes, Width: 1, Height: 1})
	}}
	request := httptest.NewRequest(http.MethodGet, "http://localhost/claims?format=csv", nil)
	request.RemoteAddr = "127.0.0.1:1"
	s.ServeHTTP(client, request)

	equal(t, writes > 3, true)
	equal(t, client.Header().Get(positionHeader), strconv.Itoa(n))
	rows := readCSV(t, client.Body.String())
	equal(t, len(rows), n)
	for i, row := range rows {
		if want := []string{strconv.Itoa(i + 1), "default", fmt.Sprint("p", i%50)}; !slices.Equal(row[:3], want) {
			t.Fatalf("row %d is %v", i, row)
		}
	}
}

// A failingWriter is a real connection, one of whose writes fails.
type failingWriter struct {
	http.ResponseWriter
	writes int
}

func (w *failingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *failingWriter) Write(p []byte) (int, error) {
	w.writes++
	if w.writes == 2 {
		return 0, http.ErrHandlerTimeout
	}
	return w.ResponseWriter.Write(p)
}

func TestAnExportThatFailsMidwayBreaksTheConnection(t *testing.T) {
	s := start(t, Config{})
	s.fill(t, 2000, func(i int) stake { return stake{X: i, Width: 1, Height: 1} })
	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.ServeHTTP(&failingWriter{ResponseWriter: w}, r)
	}))
	defer failing.Close()
	response, err := servertest.Client{URL: failing.URL}.Try(http.MethodGet, "/claims?format=csv", "")
	if response.Status != 200 || response.Body == "" || err == nil {
		t.Errorf("part of the file should come, and then an error, but got %d, %d bytes and %v", response.Status,
			len(response.Body), err)
	}
	servertest.Eventually(t, "the export has ended", s.holdsNothing)
}
