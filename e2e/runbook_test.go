//go:build unix

package e2e

import (
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// runbookSteps returns the examples under a heading of the runbook.
func runbookSteps(t *testing.T, heading string) [][]string {
	t.Helper()
	_, rest, _ := strings.Cut(readSource(t, "docs/opening-day.md"), "\n## "+heading+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	steps := example.FindAllStringSubmatch(section, -1)
	if len(steps) == 0 {
		t.Fatalf("the runbook has no steps under %q", heading)
	}
	return steps
}

func wantRejectedStake(t *testing.T, c servertest.Client, s stake, status int, code string) {
	t.Helper()
	if got := wantProblem(t, c, "POST /claims", s.String(), status).Code; got != code {
		t.Errorf("the stake got %s, and not %s", got, code)
	}
}

func TestTheRunbookStopsAndResumesASale(t *testing.T) {
	t.Parallel()
	s, admin, term := startForAdmin(t, true)
	ada, plot := s.As(tokenFor(t, "ada", false)), stake{Asteroid: "ceres", Width: 1, Height: 1}
	steps := runbookSteps(t, "Emergency stop")
	stop, resume := steps[0], steps[1]
	const schedule = `{"opens_at":"2100-01-01T00:00:00Z","closes_at":"2101-01-01T00:00:00Z","max_side":5}`
	rules := admin.Do(t, "PUT", "/asteroids/ceres", schedule, 201).Body

	term.follow(stop, stop)
	wantRejectedStake(t, ada, plot, 403, "forbidden")
	term.follow(resume, resume)
	wantRejectedStake(t, ada, plot, 409, "not_open")
	if got := admin.Get(t, "/asteroids/ceres").Body; got != rules {
		t.Errorf("the rules were %s, and are now %s", rules, got)
	}

	term.follow(stop)
	admin.Do(t, "PATCH", "/asteroids/ceres", `{"opens_at":"2001-01-01T00:00:00Z"}`, 200) // The time comes meanwhile.
	wantRejectedStake(t, ada, plot, 403, "forbidden")
	term.follow(resume)
	ada.Stake(t, plot)
}

func TestTheRunbookStopsAndResumesAPaidSale(t *testing.T) {
	t.Parallel()
	s, shop, term := startForAdmin(t, true)
	steps := runbookSteps(t, "Stop a paid sale")
	stop, resume := steps[0], steps[1]
	order := func(x int) stake { return stake{Asteroid: "vesta", Owner: "ada", X: x, Width: 1, Height: 1} }
	const schedule = `{"admin_only":true,"hold_seconds":600,"opens_at":"2100-01-01T00:00:00Z"}`
	rules := shop.Do(t, "PUT", "/asteroids/vesta", schedule, 201).Body

	term.follow(stop, stop)
	wantRejectedStake(t, shop, order(0), 409, "closed")
	term.follow(resume, steps[2])
	term.fail(resume[1]) // There is nothing left to resume.
	if got := shop.Get(t, "/asteroids/vesta").Body; got != rules {
		t.Errorf("the rules were %s, and are now %s", rules, got)
	}

	shop.Do(t, "PATCH", "/asteroids/vesta", `{"opens_at":"2001-01-01T00:00:00Z"}`, 200)
	hold := shop.Stake(t, order(0))
	term.follow(stop)
	wantRejectedStake(t, shop, order(1), 409, "closed")
	shop.Post(t, hold.Path()+"/confirm", "", 200)
	term.follow(resume)
	wantRejectedStake(t, s.As(tokenFor(t, "ada", false)), order(1), 403, "forbidden")
	shop.Stake(t, order(1))
}

func TestTheRunbookAnswersAComplaintAboutABot(t *testing.T) {
	t.Parallel()
	s, admin, term := startForAdmin(t, true, "--access-log")
	bot, bo := s.As(tokenFor(t, "bot", false)), s.As(tokenFor(t, "bo", false))
	plot := func(x int) stake { return stake{Asteroid: "ceres", X: x, Width: 5, Height: 5} }
	admin.Do(t, "PUT", "/asteroids/ceres", `{"max_side":5}`, 201)
	for x := 0; x < 50; x += 5 {
		bot.Stake(t, plot(x))
	}
	bo.Stake(t, plot(100))
	wantRejectedStake(t, bo, plot(0), 409, "plot_taken")
	awaitLog(t, s, "code=plot_taken")
	term.write("gridstake.log", s.Log())

	term.follow(runbookSteps(t, "Answer a complaint")...)

	steps := runbookSteps(t, "Deal with a bot")
	if busiest := strings.Fields(term.run(steps[0][1])); busiest[1] != "sub=bot" {
		t.Errorf("the busiest accounts are %v", busiest)
	}
	term.follow(steps[1])
	bot.Stake(t, plot(0)) // Its token has not expired yet.
	term.follow(steps[1])
	if left := admin.All(t, "/claims?asteroid=ceres").Claims; len(left) != 1 || left[0].Owner != "bo" {
		t.Errorf("these claims are left: %v", left)
	}
}

func TestTheRunbookRunsALottery(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "jq")
	_, admin, term := startForAdmin(t, true)
	for range 2 {
		term.follow(runbookSteps(t, "A lottery is fairer")...)
		if claims := admin.All(t, "/claims?asteroid=juno").Claims; len(claims) != 2 {
			t.Errorf("the lottery granted %v", claims)
		}
	}
}
