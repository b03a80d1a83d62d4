package api

import (
	"net/http"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestAnAsteroidsRulesBindLaterStakes(t *testing.T) {
	s := start(t, Config{})
	on := func(x, side int, owner string) stake {
		return stake{X: x, Width: side, Height: 1, Owner: owner, Asteroid: "ceres"}
	}
	put := func(rules string, status int) string {
		return s.Do(t, http.MethodPut, "/asteroids/Ceres", rules, status).Body
	}

	equal(t, put(`{"opens_at":"2999-01-01T02:00:00.5+02:00"}`, 201),
		`{"name":"ceres","opens_at":"2999-01-01T00:00:00.5Z","allow_overlaps":false,"claim_count":0,"claimed_area":0}`+"\n")
	wantRejections(t, s.Client, rejection{"POST /claims", on(0, 1, "").String(), 409, "not_open", "2999-01-01"})
	s.Stake(t, stake{X: -9, Width: 9, Height: 9, Asteroid: "ceres", Override: true})

	rules := `"bounds":{"x":0,"y":0,"width":10,"height":10},"closes_at":"2999-01-01T00:00:00Z","max_side":5,` +
		`"max_claims_per_owner":1,"allow_overlaps":true`
	whole := `{"name":"ceres",` + rules +
		`,"claim_count":1,"claimed_area":81,"extent":{"x":-9,"y":0,"width":9,"height":9}}` + "\n"
	equal(t, put(`{"opens_at":null,`+rules+"}", 200), whole)
	equal(t, s.Get(t, "/asteroids/CERES").Body, whole)
	equal(t, s.Loose().Do(t, http.MethodPut, "/asteroids/ceres", whole, 200).Body, whole)
	s.Stake(t, on(5, 5, "ada"))
	s.Stake(t, on(4, 5, "bo"))
	wantRejections(t, s.Client,
		rejection{"POST /claims", on(6, 5, "cy").String(), 422, "invalid", "bounds"},
		rejection{"POST /claims", on(0, 6, "cy").String(), 422, "invalid", "max_side"},
		rejection{"POST /claims", on(0, 1, "").String(), 422, "invalid", "owner"},
		rejection{"POST /claims", on(0, 1, "ada").String(), 409, "quota_reached", "max_claims_per_owner"},
	)

	put(`{"closes_at":"2000-01-01T00:00:00Z","bounds":null,"max_side":null,"max_claims_per_owner":null,`+
		`"allow_overlaps":false}`, 200)
	wantRejections(t, s.Client, rejection{"POST /claims", on(0, 1, "cy").String(), 409, "closed", "2000-01-01"})
	wantRejections(t, s.Client, rejection{"PUT /asteroids/ceres", "", 422, "invalid", "closes_at|null"})
	put(`{"closes_at":null}`, 200)
	const summary = `"claim_count":3,"claimed_area":91,"extent":{"x":-9,"y":0,"width":19,"height":9}}`
	equal(t, put("", 200), `{"name":"ceres","allow_overlaps":false,`+summary+"\n")
	equal(t, s.claimAt(t, "/claims/longest?asteroid=ceres").LongestSide, 9)

	first := s.Get(t, "/asteroids?limit=1").Body
	equal(t, strings.HasSuffix(first, summary+`],"next_cursor":"ceres"}`+"\n"), true)
	equal(t, s.Get(t, "/asteroids?cursor=ceres").Body,
		`{"asteroids":[{"name":"default","allow_overlaps":false,"claim_count":0,"claimed_area":0}]}`+"\n")
}

func TestAPatchChangesOnlyTheRulesThatItNames(t *testing.T) {
	s := start(t, Config{})
	const bounds, opens = `"bounds":{"x":-5,"y":0,"width":10,"height":10},`, `"opens_at":"2020-01-01T00:00:00.5Z",`
	s.Do(t, http.MethodPut, "/asteroids/default", "{"+bounds+opens+`"max_side":5,"hold_seconds":60,"allow_overlaps":true}`,
		200)
	for _, step := range [][2]string{
		{`{}`, bounds + opens + `"max_side":5,"hold_seconds":60,"allow_overlaps":true`},
		{`{"MAX_SIDE":null,"closes_at":"2030-01-01T01:00:00+0100","allow_overlaps":null,"claimed_area":7,"extent":{"x":1}}`,
			bounds + opens + `"closes_at":"2030-01-01T00:00:00Z","hold_seconds":60,"allow_overlaps":false`},
		{`{"bounds":{"x":1,"y":2,"width":3,"height":4},"opens_at":null,"closes_at":"2010-01-01T00:00:00Z",` +
			`"hold_seconds":null}`,
			`"bounds":{"x":1,"y":2,"width":3,"height":4},"closes_at":"2010-01-01T00:00:00Z","allow_overlaps":false`},
		{`{"bounds":null,"closes_at":null}`, `"allow_overlaps":false`},
	} {
		got := s.Loose().Do(t, http.MethodPatch, "/asteroids/default", step[0], 200).Body
		equal(t, got, `{"name":"default",`+step[1]+`,"claim_count":0,"claimed_area":0}`+"\n")
	}
}

func TestAdminOnlyIsRemovedOnlyOnPurpose(t *testing.T) {
	s := start(t, Config{})
	for _, step := range []struct {
		method, body string
		status       int
		kept         bool
	}{
		{"PUT", `{"max_side":5}`, 422, true}, {"PUT", `{}`, 422, true}, {"PUT", ``, 422, true},
		{"PATCH", `{"max_side":null}`, 200, true},
		{"PUT", `{"admin_only":null}`, 200, false}, {"PUT", `{"admin_only":false}`, 200, false},
		{"PATCH", `{"admin_only":false}`, 200, false}, {"PATCH", `{"Admin_Only":null}`, 200, false},
	} {
		s.Do(t, http.MethodPut, "/asteroids/default", `{"admin_only":true}`, 200)
		s.Loose().Do(t, step.method, "/asteroids/default", step.body, step.status)
		got := s.Get(t, "/asteroids/default").Body
		if strings.Contains(got, `"admin_only":true`) != step.kept || strings.Contains(got, `"admin_only":false`) {
			t.Errorf("%s %s left %s", step.method, step.body, got)
		}
	}
}

func TestOnlyAnAdminChangesClaimsOnAnAdminOnlyAsteroid(t *testing.T) {
	_, as := withTokens(t, Config{})
	ada, root := as("ada"), as("root")
	root.Do(t, http.MethodPut, "/asteroids/vesta", `{"admin_only":true,"max_side":5}`, 201)
	order, other := stake{Width: 2, Height: 2, Owner: "ada", Asteroid: "vesta"},
		stake{X: 9, Width: 2, Height: 2, Asteroid: "vesta"}
	bought := root.Stake(t, order)
	ada.Stake(t, plotA)
	ada.Post(t, "/claims", order.String(), 200)
	wantRejections(t, root,
		rejection{"POST /claims", stake{X: 9, Width: 6, Height: 1, Asteroid: "vesta"}.String(), 422, "invalid", "max_side"})
	wantRejections(t, ada,
		rejection{"POST /claims", other.String(), 403, "forbidden", "vesta"},
		rejection{"POST " + bought.Path() + "/resize", stake{Width: 1, Height: 1}.Resize(), 403, "forbidden", "vesta"},
		rejection{"DELETE " + bought.Path(), "", 403, "forbidden", "vesta"},
		rejection{"DELETE /claims?owner=ada&asteroid=vesta", "", 403, "forbidden", "vesta"},
	)
	for _, item := range []string{other.Item(), bought.Item("release"), bought.Item("resize", `"plot":`+plotA.Corners())} {
		wantRejectedAt(t, ada, 1, 403, "forbidden", plotB.Item(), item)
	}
	equal(t, ada.Do(t, http.MethodDelete, "/claims?owner=ada", "", 200).Body, `{"released":1,"more":false}`+"\n")
	equal(t, servertest.Decode[claim](t, ada.Get(t, bought.Path())), bought)
	root.Do(t, http.MethodDelete, bought.Path(), "", 204)
}

func TestABadAsteroidIsRejected(t *testing.T) {
	const put = "PUT /asteroids/ceres"
	wantRejections(t, start(t, Config{}).Client,
		rejection{"PUT /asteroids/a.b", "{}", 422, "invalid", "name|a.b"},
		rejection{put, `{"maxside":5}`, 400, "malformed", "/maxside"},
		rejection{put, `{"opens_at":5}`, 400, "malformed", "/opens_at|string"},
		rejection{put, `{"opens_at":"2027-01-01 12:00"}`, 422, "invalid", "/opens_at|RFC 3339"},
		rejection{put, `{"closes_at":"0001-01-01T00:00:00Z"}`, 422, "invalid", "/closes_at"},
		rejection{put, `{"opens_at":"2027-01-01T00:00:00Z","closes_at":"2027-01-01 00:00:00z"}`, 422, "invalid",
			"/closes_at|after"},
		rejection{put, `{"max_side":0}`, 422, "invalid", "/max_side|at least 1"},
		rejection{put, `{"max_claims_per_owner":1e10}`, 422, "invalid", "/max_claims_per_owner|at most"},
		rejection{put, `{"bounds":{"x":0,"width":5,"height":5}}`, 422, "invalid", "/bounds/y|missing"},
		rejection{put, `{"bounds":{"x":1,"y":0,"width":1e9,"height":5}}`, 422, "invalid", "/bounds|1000000000"},
		rejection{"GET /asteroids/ceres", "", 404, "unknown_asteroid", "ceres"},
		rejection{"GET /asteroids/a.b", "", 404, "unknown_asteroid", "a-z"},
		rejection{"GET /asteroids?cursor=a.b", "", 400, "malformed", "cursor"},
	)
}
