package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// wantRejectedAt sends a transaction that must be rejected for one of its changes, and must write nothing.
func wantRejectedAt(t *testing.T, c servertest.Client, index, status int, code string,
	items ...string) servertest.Problem {
	t.Helper()
	before := c.All(t, "/claims?limit=1000").Position
	response := c.Post(t, "/claims/transaction", servertest.Transaction(items...), status)
	p := servertest.Decode[servertest.Problem](t, response)
	if p.Code != code || p.Index == nil || *p.Index != index {
		t.Errorf("%s got %s, not %s at %d", items, response.Body, code, index)
	}
	equal(t, c.All(t, "/claims?limit=1000").Position, before)
	return p
}

// lot is the nth of a row of plots that do not touch.
func lot(n int, owner string) stake {
	return stake{X: 10 * n, Width: 5, Height: 5, Owner: owner, Ref: fmt.Sprint("lot-", n)}
}

func TestATransactionMakesEveryKindOfChangeAndIsSafeToSendAgain(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"hold_seconds":600}`)
	held := s.Transact(t, lot(0, "ada").Item(), lot(1, "ada").Item(), lot(2, "ada").Item(), lot(3, "ada").Item()).Claims()
	equal(t, held[0].ExpiresAt, held[3].ExpiresAt)
	items := []string{
		held[0].Item("release", `"if":{"owner":"ada","ref":"lot-0","hold":true,"plot":`+lot(0, "").Corners()+"}"),
		lot(0, "bo").Item(),
		held[1].Item("confirm", `"if":{"hold":true}`),
		held[2].Item("transfer", `"owner":"cy"`, `"ref":"gift"`, `"if":{"owner":"ada"}`),
		held[3].Item("resize", `"plot":`+lot(4, "").Corners()),
	}
	first := s.Transact(t, items...)
	equal(t, fmt.Sprint(first.Statuses()), "[204 201 200 201 201]")
	equal(t, first.Claims()[0], claim{})
	equal(t, s.story(t, "after=5"),
		"[released::ada staked::bo confirmed::ada released:transferred:ada staked::cy released:resized:ada staked::ada]")
	for _, c := range first.Claims()[1:] {
		equal(t, s.claimAt(t, c.Path()), c)
	}

	again := s.Transact(t, items...)
	equal(t, fmt.Sprint(again.Statuses()), "[204 200 200 200 200]")
	equal(t, fmt.Sprint(again.Claims()), fmt.Sprint(first.Claims()))
	wantRejectedAt(t, s.Client, 0, 404, "not_found", items[0])
	wantRejectedAt(t, s.Client, 0, 404, "not_found", append(items, lot(9, "di").Item())...)
	for outcome, want := range map[string]float64{"granted": 5, "repeated": 1, "refused": 2, "shed": 0} {
		equal(t, s.Metric(t, `gridstake_claims_total{outcome="`+outcome+`"}`), want)
	}
}

func TestARejectionAtAnyIndexWritesNothing(t *testing.T) {
	s := start(t, Config{})
	rival := s.Stake(t, lot(9, "rival"))
	for index := range 3 {
		cart := []string{lot(0, "ada").Item(), lot(1, "ada").Item(), lot(2, "ada").Item()}
		cart[index] = lot(9, "ada").Item()
		equal(t, wantRejectedAt(t, s.Client, index, 409, "plot_taken", cart...).Conflict, rival)
	}
	equal(t, s.Stake(t, lot(0, "bo")).ID, rival.ID+1)
}

func TestAChangeThatAnEarlierOneIsInTheWayOf(t *testing.T) {
	s := start(t, Config{})
	held := s.Stake(t, lot(9, "ada"))
	for code, pair := range map[string][2]string{
		"plot_taken": {lot(0, "ada").Item(), lot(0, "bo").Item()},
		"ref_taken":  {held.Item("transfer", `"owner":"bo"`, `"ref":"lot-0"`), lot(0, "bo").Item()},
	} {
		p := wantRejectedAt(t, s.Client, 1, 409, code, pair[:]...)
		equal(t, p.Conflict, claim{})
		equal(t, strings.Contains(p.Detail, "change 0"), true)
	}
	wantRejectedAt(t, s.Client, 1, 422, "invalid", held.Item("confirm"), held.Item("release"))
	wantRejectedAt(t, s.Client, 1, 422, "invalid", lot(9, "ada").Item(), held.Item("release"))
	wantRejectedAt(t, s.Client, 1, 422, "invalid", lot(0, "ada").Item(), claim{ID: held.ID + 1}.Item("confirm"))
}

func TestAGuardMustMatchInEveryField(t *testing.T) {
	s := start(t, Config{})
	held := s.Stake(t, lot(0, "Zoë"))
	for _, guard := range []string{
		`"owner":"zoë"`, `"owner":"Zoë","ref":"lot-1"`, `"plot":` + plotA.Corners(), `"hold":true`,
	} {
		guard = `"if":{` + guard + "}"
		for _, item := range []string{
			held.Item("release", guard), held.Item("transfer", guard, `"owner":"bo"`),
			held.Item("resize", guard, `"plot":`+plotB.Corners()),
		} {
			equal(t, wantRejectedAt(t, s.Client, 0, 409, "mismatch", item).Conflict, held)
		}
	}
	wantRejectedAt(t, s.Client, 0, 409, "mismatch", held.Item("confirm", `"if":{"ref":"lot-1"}`))
	s.Loose().Transact(t, `{"Stake":null,"RELEASE":{"Id":1.0,"IF":{"Owner":" Zoe\u0308","ref":null,"hold":false,`+
		`"plot":[[5,5],[0,0],[5,0],[0,5]]}}}`)
}

func TestAPlayersTransactionHasTheRightsOfEachRoute(t *testing.T) {
	_, as := withTokens(t, Config{})
	ada, root := as("ada"), as("root")
	own, others := ada.Stake(t, lot(1, "")), root.Stake(t, lot(2, "bo"))
	hold := root.Stake(t, stake{X: 30, Width: 1, Height: 1, Owner: "ada", ExpiresAt: inAnHour()})
	for _, item := range []string{
		lot(4, "bo").Item(), own.Item("confirm"), own.Item("transfer", `"owner":"bo"`), others.Item("release"),
		own.Item("resize", `"plot":`+plotB.Corners(), `"override":true`),
		others.Item("resize", `"plot":`+lot(5, "").Corners()),
		stake{Y: 9, Width: 1, Height: 1, Override: true}.Item(),
		stake{Y: 9, Width: 1, Height: 1, ExpiresAt: inAnHour()}.Item(),
	} {
		wantRejectedAt(t, ada, 1, 403, "forbidden", lot(0, "").Item(), item)
	}
	wantRejectedAt(t, ada, 0, 403, "forbidden", own.Item("confirm"), `{"stake":{}}`)
	equal(t, ada.Transact(t, own.Item("release"), hold.Item("release"), lot(0, "").Item()).Claims()[2].Owner, "ada")
}

func TestEachChangeOfATransactionCountsForTheRateLimit(t *testing.T) {
	s, as := withTokens(t, Config{RateLimit: 2})
	wantRejections(t, as("ada"), rejection{"POST /claims/transaction",
		servertest.Transaction(lot(0, "").Item(), lot(1, "").Item(), claim{ID: 1}.Item("release")), 429, "rate_limited",
		"2 changes a second"})
	equal(t, s.Metric(t, `gridstake_claims_total{outcome="shed"}`), 2)
}

func TestABadTransactionNamesItsCause(t *testing.T) {
	s := start(t, Config{})
	good := lot(0, "ada").Item()
	for _, c := range []struct {
		item   string
		status int
		detail string
	}{
		{`{}`, 422, "/changes/1 must have exactly one of stake, confirm, release, transfer and resize, not 0"},
		{`null`, 422, "/changes/1 must have exactly one"},
		{`{"confirm":{"id":1},"release":{"id":1}}`, 422, "not 2"},
		{`{"stake":{}}`, 422, "/changes/1/stake/plot is missing"},
		{`{"release":{}}`, 422, "/changes/1/release/id is missing"},
		{`{"confirm":{"id":0}}`, 422, "/changes/1/confirm/id must be at least 1"},
		{`{"transfer":{"id":1}}`, 422, "/changes/1/transfer/owner is missing"},
		{`{"resize":{"id":1,"plot":[[0,0],[1,0],[0,1],[1]]}}`, 422, "/changes/1/resize/plot/3/y is missing"},
		{`{"release":{"id":1,"if":{"owner":""}}}`, 422, "/changes/1/release/if/owner must have 1 to 128"},
		{`{"release":{"id":1,"if":{"plot":[]}}}`, 422, "/changes/1/release/if/plot must be four corners"},
		{`{"release":{"id":"1"}}`, 400, "/changes/1/release/id must be a whole number"},
		{`{"release":{"id":1,"if":{"hold":1}}}`, 400, "/changes/1/release/if/hold must be true or false"},
		{`{"release":{"id":1,"owner":"ada"}}`, 400, "/changes/1/release/owner is not a known field; these are: id, if"},
		{`{"stake":{"if":{}}}`, 400, "/changes/1/stake/if is not a known field"},
		{`{"swap":{}}`, 400, "these are: stake, confirm, release, transfer, resize"},
	} {
		code := map[int]string{400: "malformed", 422: "invalid"}[c.status]
		if p := wantRejectedAt(t, s.Client, 1, c.status, code, good, c.item); !strings.Contains(p.Detail, c.detail) {
			t.Errorf("%s got %q, not %q", c.item, p.Detail, c.detail)
		}
	}
	const post = "POST /claims/transaction"
	wantRejections(t, s.Client,
		rejection{post, `{}`, 422, "invalid", "/changes is missing"},
		rejection{post, `{"changes":[]}`, 422, "invalid", "/changes|at least one"},
		rejection{post, `[` + good + `]`, 400, "malformed", "JSON object"},
		rejection{post, servertest.Transaction(slices.Repeat([]string{good}, 101)...), 413, "too_large", "100"},
		rejection{post, servertest.Transaction(good) + strings.Repeat(" ", 256<<10), 413, "too_large", "256 KiB"},
	)
	var most []string
	for i := range 100 {
		most = append(most, lot(i, "ada").Item()+strings.Repeat(" ", 2000))
	}
	equal(t, len(s.Transact(t, most...).Results), 100)
	equal(t, s.Do(t, http.MethodGet, "/claims/transaction", "", 405).Header.Get("Allow"), "POST")
}
