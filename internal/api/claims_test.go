package api

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"gridstake/internal/testonly/servertest"
)

var plotA, plotB = stake{X: 1, Y: 1, Width: 1, Height: 1}, stake{X: 10, Y: 1, Width: 10, Height: 1}

func (s service) standing(t *testing.T, path string) (answer struct{ Staked, Last bool }) {
	t.Helper()
	return servertest.Decode[struct{ Staked, Last bool }](t, s.Get(t, path))
}

func (s service) claimAt(t *testing.T, path string) claim {
	t.Helper()
	return servertest.Decode[claim](t, s.Get(t, path))
}

func TestTheFourClassicOperations(t *testing.T) {
	type standing = struct{ Staked, Last bool }
	s := start(t, Config{})
	s.Stake(t, plotA)
	equal(t, s.standing(t, plotA.Check()), standing{true, true})
	equal(t, s.Get(t, "/claims/check?plot=1,0,2,1,1,2,2,2").Body, `{"staked":false,"last":false}`+"\n")
	b := s.Stake(t, plotB)
	equal(t, s.standing(t, plotB.Check()), standing{true, true})
	equal(t, s.standing(t, "/claims/check?plot=2,2,1,1,1,2,2,1"), standing{true, false})
	equal(t, s.claimAt(t, "/claims/last"), b)
	equal(t, s.claimAt(t, "/claims/longest"), b)
	equal(t, b.LongestSide, 10)

	s = start(t, Config{})
	b = s.Stake(t, plotB)
	s.Stake(t, plotA)
	equal(t, s.claimAt(t, "/claims/longest"), b)
}

func TestAClaimsLife(t *testing.T) {
	s := start(t, Config{})
	wantRejections(t, s.Client, rejection{"GET /claims/last", "", 404, "not_found", "no live claim"})
	equal(t, s.Get(t, "/claims").Body, `{"claims":[],"position":0,"checksum":"0000000000000000"}`+"\n")
	body := `{"plot":[{"x":20,"y":2},{"x":10,"y":1},{"x":10,"y":2},{"x":20,"y":1}],"owner":"<a href=\"x\">"}`
	granted := s.Post(t, "/claims", body, 201)
	equal(t, granted.Header.Get("Location"), "/claims/1")
	equal(t, regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z`).ReplaceAllString(granted.Body, "TIME"),
		`{"id":1,"asteroid":"default","owner":"<a href=\"x\">","plot":[{"x":10,"y":1},{"x":20,"y":1},{"x":10,`+
			`"y":2},{"x":20,"y":2}],`+
			`"longest_side":10,"staked_at":"TIME"}`+"\n")
	a := s.Stake(t, plotA)
	equal(t, s.Post(t, "/claims", body, 200).Body, granted.Body)
	equal(t, s.claimAt(t, "/claims/last"), a)
	equal(t, servertest.Decode[servertest.Problem](t, s.Post(t, "/claims", plotA.String(), 409)).Conflict, a)

	s.Do(t, http.MethodDelete, "/claims/1", "", 204)
	equal(t, s.claimAt(t, "/claims/longest"), a)
	wantRejections(t, s.Client,
		rejection{"DELETE /claims/1", "", 404, "not_found", "released"},
		rejection{"GET /claims/1", "", 404, "not_found", "released"},
		rejection{"GET /claims/99999999999999999999", "", 404, "not_found", "never granted"},
	)
	equal(t, s.Stake(t, plotB).ID, 4)
}

func utf16LE(text string) string {
	encoded := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestEverySpellingOfAStakeIsTheSameStake(t *testing.T) {
	s := start(t, Config{})
	clean := `{"plot":[{"x":1,"y":1},{"x":2,"y":1},{"x":1,"y":2},{"x":2,"y":2}],"owner":"Zoë"}`
	want := s.Post(t, "/claims", clean, 201).Body
	for _, body := range []string{
		`{"plot":[[2,2],[1,1],[2.0,1e0],[0.1e1,200e-2]],"owner":" Zoe\u0308 ","asteroid":"DEFAULT","override":null}`,
		`{"PLOT":[{"X":1,"Y":1},{"y":1,"x":2},[1,2],[2,2]],"Owner":"Zoë","asteroid":null}`,
		"\uFEFF\r\n\r\n" + clean + "\r\n", utf16LE(clean),
	} {
		equal(t, s.Loose().With("Content-Type", "application/x-www-form-urlencoded").Post(t, "/claims", body, 200).Body, want)
	}
}

func TestABadStakeNamesItsCauseAndChangesNothing(t *testing.T) {
	s := start(t, Config{})
	with := func(fields string) string { return `{"plot":[[0,0],[1,0],[0,1],[1,1]],` + fields + `}` }
	corner := func(last string) string { return `{"plot":[[0,0],[1,0],[0,1],` + last + `]}` }
	const post = "POST /claims"
	wantRejections(t, s.Client,
		rejection{post, "", 400, "malformed", "empty"},
		rejection{post, "plot=1", 400, "malformed", "JSON object|plot=1"},
		rejection{post, `'{plot:[]}'`, 400, "malformed", "single quote"},
		rejection{post, "{\n\"plot\": [1,]}", 400, "malformed", "/plot/0|point"},
		rejection{post, "{\n\"owner\" \"ada\"}", 400, "malformed", "line 2, column 9"},
		rejection{post, `{"plot":[`, 400, "malformed", "ends before"},
		rejection{post, with(`"owner":"a"`) + "{}", 400, "malformed", "not JSON"},
		rejection{post, with("\"owner\":\"\xff\""), 400, "malformed", "UTF-8"},
		rejection{post, with(`"ownr":"a"`), 400, "malformed", "/ownr"},
		rejection{post, with(`"over_ride":true`), 400, "malformed", "/over_ride"},
		rejection{post, with(`"owner":"a","OWNER":"b"`), 400, "malformed", "/OWNER|repeated"},
		rejection{post, with(`"owner":7`), 400, "malformed", "/owner|string"},
		rejection{post, with(`"override":"yes"`), 400, "malformed", "/override|true or false"},
		rejection{post, `{"plot":"big"}`, 400, "malformed", "/plot|corners|rectangle"},
		rejection{post, corner(`[1,1.5]`), 400, "malformed", "/plot/3/1|whole number"},
		rejection{post, corner(`{"x":"1","y":1}`), 400, "malformed", "/plot/3/x|whole number"},
		rejection{post, corner(`[1,1,1]`), 400, "malformed", "/plot/3/2"},
		rejection{post + "?owner=ada", with(`"owner":"a"`), 400, "malformed", "owner"},
		rejection{post, `{}`, 422, "invalid", "/plot|missing"},
		rejection{post, `{"plot":[[0,0],[1,0],[0,1]]}`, 422, "invalid", "/plot|4 corners, not 3"},
		rejection{post, corner(`{"x":1}`), 422, "invalid", "/plot/3/y|missing"},
		rejection{post, corner(`{"x":1,"y":null}`), 422, "invalid", "/plot/3/y|missing"},
		rejection{post, corner(`[2,2]`), 422, "invalid", "/plot|rectangle"},
		rejection{post, corner(`[1000000001,1]`), 422, "invalid", "/plot/3/x|1000000000"},
		rejection{post, corner(`[4294967297,1]`), 422, "invalid", "/plot/3/x"},
		rejection{post, corner(`[1,-1e999]`), 422, "invalid", "/plot/3/y|1000000000"},
		rejection{post, with(`"owner":" "`), 422, "invalid", "/owner|1 to 128"},
		rejection{post, with(`"owner":"a\u0000"`), 422, "invalid", "/owner|control"},
		rejection{post, with(`"asteroid":"a b"`), 422, "invalid", "/asteroid"},
		rejection{post, with(`"asteroid":"ceres"`), 404, "unknown_asteroid", "ceres"},
		rejection{post, with(`"owner":"a"`) + strings.Repeat(" ", 16<<10), 413, "too_large", "16 KiB"},

		rejection{"GET /claims/check", "", 422, "invalid", "plot|missing"},
		rejection{"GET /claims/check?plot=1,1,2,2", "", 422, "invalid", "plot|8 numbers"},
		rejection{"GET /claims/check?plot=1,1,2,1,1,2,2,b", "", 400, "malformed", "plot"},
		rejection{"GET /claims/check?plot=1,1,2,1,1,2,2,4294967298", "", 422, "invalid", "plot|1000000000"},
		rejection{"GET /claims/last?asteroid=ceres", "", 404, "unknown_asteroid", "ceres"},
		rejection{"GET /claims/longest?asteroid=", "", 422, "invalid", "asteroid"},
		rejection{"GET /claims?limit=0", "", 422, "invalid", "limit"},
		rejection{"GET /claims?limit=ten", "", 400, "malformed", "limit"},
		rejection{"GET /claims?limit=1&LIMIT=2", "", 400, "malformed", "limit|repeated"},
		rejection{"GET /claims?cursor=-1", "", 400, "malformed", "cursor"},
		rejection{"GET /claims?owner=%zz", "", 400, "malformed", "query"},
		rejection{"GET /claims?owner=", "", 422, "invalid", "owner"},
		rejection{"GET /claims?bbox=5,5,5,5", "", 422, "invalid", "bbox|area"},
		rejection{"GET /claims/history?after=-1", "", 422, "invalid", "after|at least 0"},
		rejection{"GET /claims/history?after=9", "", 422, "invalid", "past the end"},
		rejection{"GET /claims/history?cursor=9", "", 422, "invalid", "past the end"},
	)
	equal(t, s.Metric(t, "gridstake_journal_position"), 0)
}

func TestPagesAndFilters(t *testing.T) {
	s := start(t, Config{})
	s.Do(t, http.MethodPut, "/asteroids/ceres", "{}", 201)
	var stakes []stake
	for i := range 1002 {
		stakes = append(stakes, stake{X: i, Width: 1, Height: 1, Owner: fmt.Sprint("p", i%100),
			Asteroid: []string{"ceres", "default"}[min(i%500, 1)]})
	}
	s.Post(t, "/claims/batch", servertest.Batch(stakes[:1000]...), 200)
	s.Post(t, "/claims/batch", servertest.Batch(stakes[1000:]...), 200)
	s.Do(t, http.MethodDelete, "/claims/102", "", 204)

	for query, want := range map[string]int{"": 100, "?limit=7": 7, "?limit=5000": 1000} {
		equal(t, len(servertest.Decode[servertest.Page](t, s.Get(t, "/claims"+query)).Claims), want)
		equal(t, len(servertest.Decode[servertest.Page](t, s.Get(t, "/claims/history"+query)).Events), want)
	}
	for query, want := range map[string][2]string{ // the x of each live claim, and of each event
		"asteroid=CERES":                    {"[0 500 1000]", "[0 500 1000]"},
		"owner=p0&bbox=0,0,301,9":           {"[0 200 300]", "[0 100 200 300 100]"},
		"bbox=6,1,5,0":                      {"[5]", "[5]"},
		"bbox=0,1,9,2":                      {"[]", "[]"},
		"owner=nobody":                      {"[]", "[]"},
		"asteroid=default&bbox=499,0,502,1": {"[499 501]", "[499 501]"},
	} {
		var xs [2][]int
		for _, c := range s.All(t, "/claims?limit=2&"+query).Claims {
			xs[0] = append(xs[0], c.Plot[0].X)
		}
		for _, e := range s.All(t, "/claims/history?limit=2&"+query).Events {
			xs[1] = append(xs[1], e.Claim.Plot[0].X)
		}
		equal(t, [2]string{fmt.Sprint(xs[0]), fmt.Sprint(xs[1])}, want)
	}
}

func TestTheHistoryStartsAfterTheLaterOfAPositionAndACursor(t *testing.T) {
	s := start(t, Config{})
	s.fill(t, 5, func(i int) stake { return stake{X: i, Width: 1, Height: 1} })
	for query, first := range map[string]int{"after=0": 1, "after=2": 3, "after=2&cursor=3": 4, "after=4&cursor=1": 5} {
		equal(t, servertest.Decode[servertest.Page](t, s.Get(t, "/claims/history?"+query)).Events[0].Position, first)
	}
	equal(t, len(s.All(t, "/claims/history?after=2&limit=1").Events), 3)
}

func TestEveryFaultOfAStakeIsNamed(t *testing.T) {
	response := start(t, Config{}).Post(t, "/claims",
		`{"plot":[[0,1e10],[1,0],{"y":1},[1,1]],"owner":"","max_shift":1001}`, 422)
	equal(t, fmt.Sprint(servertest.Decode[servertest.Problem](t, response).Errors),
		"[{/plot/0/y must be from -1000000000 to 1000000000} "+
			"{/plot/2/x is missing} {/owner must have 1 to 128 characters, not 0} {/max_shift must be from 0 to 1000}]")
}

func TestAPathMayBeEscaped(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	for escaped, plain := range map[string]string{
		"/asteroids/%64efault": "/asteroids/default",
		"/claims/%31":          "/claims/1",
		"/asteroids/%44efault/map/%30/%30/%30%2Epng": "/asteroids/default/map/0/0/0.png",
		"/assets/%63laims/tab%2ejs":                  "/assets/claims/tab.js",
	} {
		got, _ := s.Try(http.MethodGet, escaped, "")
		want, _ := s.Try(http.MethodGet, plain, "")
		if got.Status != 200 || got.Body != want.Body {
			t.Errorf("%s got %d %.100q", escaped, got.Status, got.Body)
		}
	}
	for _, path := range []string{"/asteroids/%2564efault", "/asteroids/default%2Fmap%2F0%2F0%2F0.png", "/claims%2F1"} {
		got, _ := s.Try(http.MethodGet, path, "")
		equal(t, got.Status, 404)
	}
	equal(t, s.Loose().Do(t, http.MethodPut, "/asteroids/a%2Db", "{}", 201).Header.Get("Location"), "/asteroids/a-b")
}

func TestTheExportsEscapeCanBeUndone(t *testing.T) {
	s := start(t, Config{})
	owners := []string{"-x", "'-x", "''=x", "'＠x", "'x", "'", "x-"}
	s.fill(t, len(owners), func(i int) stake { return stake{X: i, Width: 1, Height: 1, Owner: owners[i]} })
	rows, err := csv.NewReader(strings.NewReader(s.Get(t, "/claims?format=csv").Body)).ReadAll()
	equal(t, err, nil)
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[2])
	}
	equal(t, strings.Join(cells, " "), "'-x ''-x '''=x ''＠x 'x ' x-")
}

func TestEachStakeOfABatchIsOnItsOwn(t *testing.T) {
	s := startLimited(t, Config{}, 2)
	owned := stake{Width: 1, Height: 1, Owner: "ada"}
	body := servertest.Batch(owned, stake{Width: 0, Height: 1}, owned, stake{Width: 2, Height: 2},
		stake{Width: 1, Height: 1, Asteroid: "x"}, plotB, plotA)
	results := servertest.Decode[servertest.Results](t, s.Post(t, "/claims/batch", body, 200)).Results
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.Status, ":", r.Claim.ID, r.Problem.Code))
	}
	equal(t, fmt.Sprint(got), "[201:1 422:0invalid 200:1 409:0plot_taken 404:0unknown_asteroid 201:2 507:0registry_full]")
	for _, code := range []string{"invalid", "plot_taken", "unknown_asteroid", "registry_full"} {
		equal(t, s.Metric(t, `gridstake_refusals_total{code="`+code+`"}`), 1)
	}
	equal(t, results[1].Problem.Errors[0].Pointer, "/claims/1/plot")
	equal(t, s.Post(t, "/claims/batch", `{"claims":[]}`, 200).Body, `{"results":[]}`+"\n")

	const post = "POST /claims/batch"
	wantRejections(t, s.Client,
		rejection{post, `{}`, 422, "invalid", "/claims|missing"},
		rejection{post, `{"claims":{}}`, 400, "malformed", "/claims|array"},
		rejection{post, `{"claims":[{},{"plott":1}]}`, 400, "malformed", "/claims/1/plott"},
		rejection{post, servertest.Batch(slices.Repeat([]stake{plotA}, 1001)...), 413, "too_large", "1000"},
		rejection{"POST /claims", plotA.String(), 507, "registry_full", "limit of 2"},
	)
}

func TestOfTwoHundredRivalsExactlyOneWins(t *testing.T) {
	s := start(t, Config{})
	responses := make([]servertest.Response, 200)
	var wg sync.WaitGroup
	for i := range responses {
		wg.Go(func() {
			responses[i], _ = s.Try(http.MethodPost, "/claims",
				stake{X: -i, Width: 201, Height: 1 + i, Owner: fmt.Sprint(i)}.String())
		})
	}
	wg.Wait()
	winner, statuses := s.claimAt(t, "/claims/last"), map[int]int{}
	for _, response := range responses {
		statuses[response.Status]++
		if response.Status == 409 {
			equal(t, servertest.Decode[servertest.Problem](t, response).Conflict, winner)
		}
	}
	equal(t, fmt.Sprint(statuses), "map[201:1 409:199]")
}

func TestStakesReleasesAndReadsAreLinearizable(t *testing.T) {
	servertest.CheckLinearizable(t, 250, slices.Repeat([]servertest.Client{start(t, Config{}).Client}, 8)...)
}
