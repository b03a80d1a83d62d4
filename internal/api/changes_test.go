package api

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestATransferIsSafeToSendAgain(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"max_claims_per_owner":1,"hold_seconds":600}`)
	old := s.Stake(t, stake{Width: 2, Height: 2, Owner: "ada", Ref: "lot-1"})
	s.Stake(t, stake{X: 5, Width: 2, Height: 2, Owner: "cy", Ref: "lot-2"})
	transfer := "POST " + old.Path() + "/transfer"
	wantRejections(t, s.Client,
		rejection{transfer, `{"owner":"cy"}`, 409, "quota_reached", "max_claims_per_owner"},
		rejection{transfer, `{"owner":"cy","ref":"lot-2","override":true}`, 409, "ref_taken", "lot-2"},
	)
	equal(t, s.change(t, old, "transfer", `{"owner":"ada"}`, 200), old)

	granted := s.Post(t, old.Path()+"/transfer", `{"owner":"bo"}`, 201)
	sold := servertest.Decode[claim](t, granted)
	want := old
	want.ID, want.StakedAt, want.Owner, want.Replaces = 5, sold.StakedAt, "bo", old.ID
	equal(t, sold, want)
	equal(t, granted.Header.Get("Location"), sold.Path())
	equal(t, s.claimAt(t, "/claims/last"), sold)
	equal(t, s.change(t, old, "transfer", `{"owner":"bo"}`, 200), sold)
	wantRejections(t, s.Client,
		rejection{transfer, `{"owner":"di"}`, 404, "not_found", "released"},
		rejection{"POST " + old.Path() + "/resize", stake{Width: 2, Height: 2}.Resize(), 404, "not_found", "released"},
	)
	equal(t, s.change(t, sold, "transfer", `{"owner":"cy","ref":"lot-3","override":true}`, 201).Ref, "lot-3")
	equal(t, s.story(t, "bbox=0,0,1,1"),
		"[staked::ada released:transferred:ada staked::bo released:transferred:bo staked::cy]")
	equal(t, s.Metric(t, `gridstake_releases_total{reason="transferred"}`), 2)
}

func TestAResizeStopsAtItsNeighbourAndAtTheBounds(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"bounds":{"x":0,"y":0,"width":20,"height":20},"max_claims_per_owner":1}`)
	old := s.Stake(t, stake{X: 2, Y: 2, Width: 2, Height: 2, Owner: "ada"})
	neighbour := s.Stake(t, stake{X: 10, Y: 9, Width: 2, Height: 2, Owner: "bo"})
	resize := "POST " + old.Path() + "/resize"
	wantRejections(t, s.Client,
		rejection{resize, stake{Width: 11, Height: 10}.Resize(), 409, "plot_taken", fmt.Sprint(neighbour.ID)},
		rejection{resize, stake{Width: 11, Height: 10, Override: true}.Resize(), 409, "plot_taken", fmt.Sprint(neighbour.ID)},
		rejection{resize, stake{X: -1, Width: 5, Height: 5}.Resize(), 422, "invalid", "bounds"},
		rejection{resize, stake{Width: 5, Height: 21}.Resize(), 422, "invalid", "bounds"},
	)
	equal(t, s.claimAt(t, old.Path()), old)

	flush := stake{Width: 10, Height: 20}.Resize()
	grown := s.change(t, old, "resize", flush, 201)
	equal(t, grown.Replaces, old.ID)
	equal(t, s.change(t, old, "resize", flush, 200), grown)

	s.patchRules(t, `{"closes_at":"2000-01-01T00:00:00Z"}`)
	wantRejections(t, s.Client,
		rejection{"POST " + grown.Path() + "/resize", stake{Width: 11, Height: 1}.Resize(), 409, "closed", "2000"})
	equal(t, s.change(t, grown, "resize", stake{Width: 3, Height: 1}.Resize(), 201).LongestSide, 3)
}

func TestAResizeThatRacesAReleaseLeavesNothingBehind(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"max_claims_per_owner":1}`)
	for range 50 {
		old := s.Stake(t, stake{Width: 2, Height: 2, Owner: "ada"}) // which needs her quota to be free again
		var resized, released servertest.Response
		var wg sync.WaitGroup
		wg.Go(func() { resized, _ = s.Try(http.MethodPost, old.Path()+"/resize", stake{Width: 3, Height: 3}.Resize()) })
		wg.Go(func() { released, _ = s.Try(http.MethodDelete, old.Path(), "") })
		wg.Wait()
		switch [2]int{resized.Status, released.Status} {
		case [2]int{404, 204}:
		case [2]int{201, 404}:
			s.Do(t, http.MethodDelete, resized.Header.Get("Location"), "", 204)
		default:
			t.Fatalf("exactly one should succeed, but the resize got %d and the release %d", resized.Status, released.Status)
		}
		equal(t, len(s.All(t, "/claims?owner=ada").Claims), 0)
	}
}

func TestABulkReleaseTakesTheOldestThatMatch(t *testing.T) {
	s := start(t, Config{})
	s.fill(t, 4500, func(i int) stake { return stake{X: i, Width: 1, Height: 1, Owner: "bot"} })
	kept := s.Stake(t, stake{Y: 5, Width: 1, Height: 1, Owner: "ada"})
	for _, step := range [][2]string{
		{"owner=bot&through=0", `{"released":0,"more":false}`},
		{"owner=bot&through=10", `{"released":10,"more":false}`},
		{"asteroid=default&bbox=0,0,30,1", `{"released":20,"more":false}`},
		{"owner=bot", `{"released":4000,"more":true}`},
		{"owner=bot&through=4030", `{"released":0,"more":false}`},
		{"owner=bot", `{"released":470,"more":false}`},
	} {
		equal(t, s.Do(t, http.MethodDelete, "/claims?"+step[0], "", 200).Body, step[1]+"\n")
	}
	equal(t, fmt.Sprint(s.All(t, "/claims?limit=9").Claims), fmt.Sprint([]claim{kept}))
	equal(t, s.Metric(t, `gridstake_releases_total{reason="released"}`), 4500)
}

func TestWhoMayChangeAClaim(t *testing.T) {
	s, as := withTokens(t, Config{})
	ada, root := as("ada"), as("root")
	owned := ada.Stake(t, stake{Width: 2, Height: 2, Ref: "needs-no-named-owner"})
	larger := stake{Width: 3, Height: 3}.Resize()
	for _, request := range []string{"POST /claims/2/confirm", "POST /claims/2/transfer", "POST /claims/2/resize",
		"DELETE /claims", "PATCH /asteroids/default"} {
		wantRejections(t, s.Client, rejection{request, "{}", 401, "unauthenticated", "token"})
	}
	wantRejections(t, ada,
		rejection{"POST /claims", stake{X: 9, Width: 1, Height: 1, StakedAt: "1970-01-01T00:00:00Z"}.String(), 403,
			"forbidden", "staked_at"},
		rejection{"POST /claims", stake{X: 9, Width: 1, Height: 1, ExpiresAt: inAnHour()}.String(), 403, "forbidden",
			"expires_at"},
		rejection{"POST /claims/2/confirm", "", 403, "forbidden", "confirm"},
		rejection{"POST /claims/2/transfer", `{"owner":"bo"}`, 403, "forbidden", "transfer"},
		rejection{"POST /claims/2/resize", stake{Width: 3, Height: 3, Override: true}.Resize(), 403, "forbidden", "override"},
		rejection{"PATCH /asteroids/default", "{}", 403, "forbidden", "asteroid"},
		rejection{"DELETE /claims?asteroid=default", "", 403, "forbidden", "owner"},
	)
	wantRejections(t, as("bo"),
		rejection{"POST /claims/2/resize", larger, 403, "forbidden", "owner"},
		rejection{"DELETE /claims?owner=ada", "", 403, "forbidden", "owner"},
	)
	equal(t, s.Metric(t, "gridstake_journal_position"), 2)

	grown := servertest.Decode[claim](t, ada.Post(t, owned.Path()+"/resize", larger, 201))
	root.Do(t, http.MethodPatch, "/asteroids/default", `{"hold_seconds":600}`, 200)
	largest := stake{Width: 4, Height: 4}.Resize()
	wantRejections(t, ada, rejection{"POST " + grown.Path() + "/resize", largest, 403, "forbidden", "paid for"})
	root.Post(t, grown.Path()+"/resize", largest, 201)
	equal(t, ada.Do(t, http.MethodDelete, "/claims?owner=ada", "", 200).Body, `{"released":1,"more":false}`+"\n")
}

func TestABadChangeNamesItsCauseAndChangesNothing(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"opens_at":"2020-01-01T00:00:00Z"}`)
	held := s.Stake(t, stake{X: 5, Width: 1, Height: 1, Owner: "ada", Ref: "r"})
	with := func(fields string) string { return `{"plot":[[0,0],[1,0],[0,1],[1,1]],` + fields + `}` }
	post, patch := "POST "+held.Path(), "PATCH /asteroids/default"
	wantRejections(t, s.Client,
		rejection{"POST /claims", with(`"ref":"r"`), 422, "invalid", "/ref|owner"},
		rejection{"POST /claims", with(`"owner":"ada","ref":""`), 422, "invalid", "/ref|1 to 128"},
		rejection{"POST /claims", with(`"owner":"ada","ref":7`), 400, "malformed", "/ref|string"},
		rejection{"POST /claims", with(`"owner":"ada","ref":"r"`), 409, "ref_taken", `"r"`},
		rejection{"POST /claims", with(`"max_shift":-1`), 422, "invalid", "/max_shift|0 to 1000"},
		rejection{"POST /claims", with(`"max_shift":4294967297`), 422, "invalid", "/max_shift"},
		rejection{"POST /claims", with(`"max_shift":1.5`), 400, "malformed", "/max_shift|whole"},
		rejection{"POST /claims", with(`"staked_at":"2020-01-01"`), 422, "invalid", "/staked_at|RFC 3339"},
		rejection{"POST /claims", with(`"staked_at":"1969-12-31T23:59:59.999Z"`), 422, "invalid", "/staked_at|1970"},
		rejection{"POST /claims", with(`"staked_at":"2999-01-01T00:00:00Z"`), 422, "invalid", "staked_at|future"},
		rejection{"POST /claims", with(`"expires_at":"2999-01-01T00:00:00Z"`), 422, "invalid", "expires_at"},
		rejection{"POST /claims", with(`"expires_at":"2020-01-01T00:00:00Z"`), 422, "invalid", "expires_at"},
		rejection{"POST /claims", with(`"expires_at":"tomorrow"`), 422, "invalid", "/expires_at|RFC 3339"},

		rejection{post + "/confirm", `{"ref":"r"}`, 400, "malformed", "/ref|takes none"},
		rejection{"POST /claims/99/confirm", "", 404, "not_found", "99"},
		rejection{post + "/transfer", "", 400, "malformed", "empty"},
		rejection{post + "/transfer", `{"owner":null}`, 422, "invalid", "/owner|missing"},
		rejection{post + "/transfer", `{"owner":""}`, 422, "invalid", "/owner|1 to 128"},
		rejection{post + "/transfer", `{"owner":"bo","ref":"a\nb"}`, 422, "invalid", "/ref|control"},
		rejection{post + "/transfer", `{"to":"bo"}`, 400, "malformed", "/to|owner, ref, override"},
		rejection{post + "/resize", `{}`, 422, "invalid", "/plot|missing"},
		rejection{post + "/resize", `{"plot":[[0,0],[1,0],[0,1],[2,2]]}`, 422, "invalid", "/plot|rectangle"},
		rejection{post + "/resize", `{"plot":[[0,0],[1,0],[0,1],[1,1e10]]}`, 422, "invalid", "/plot/3/y"},
		rejection{post + "/resize", with(`"owner":"bo"`), 400, "malformed", "/owner"},

		rejection{"DELETE /claims", "", 422, "invalid", "owner or asteroid"},
		rejection{"DELETE /claims?bbox=0,0,9,9", "", 422, "invalid", "owner or asteroid"},
		rejection{"DELETE /claims?asteroid=default&owner=", "", 422, "invalid", "owner"},
		rejection{"DELETE /claims?asteroid=default&ownr=bot", "", 400, "malformed", "ownr"},
		rejection{"DELETE /claims?asteroid=default&through=", "", 400, "malformed", "through"},
		rejection{"DELETE /claims?asteroid=default&through=-1", "", 422, "invalid", "through"},
		rejection{"DELETE /claims?asteroid=vesta", "", 404, "unknown_asteroid", "vesta"},

		rejection{patch, "", 400, "malformed", "empty"},
		rejection{patch, `{"hold_seconds":0}`, 422, "invalid", "/hold_seconds|at least 1"},
		rejection{patch, `{"hold_seconds":31536001}`, 422, "invalid", "/hold_seconds|at most"},
		rejection{patch, `{"max_side":5,"closes_at":"2019-01-01T00:00:00Z"}`, 422, "invalid", "/closes_at|after"},
		rejection{patch, `{"bounds":{"width":5}}`, 422, "invalid", "/bounds/x|missing"},
		rejection{"PATCH /asteroids/vesta", "{}", 404, "unknown_asteroid", "vesta"},
		rejection{"PATCH /asteroids/a.b", "{}", 404, "unknown_asteroid", "a-z"},
	)
	equal(t, s.Metric(t, "gridstake_journal_position"), 2)
}
