//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gridstake/internal/testonly/servertest"
)

const runLottery = "examples/lottery.sh juno wishes.json"

// startLottery makes an asteroid of some squares in a row, and a file in which each player wishes for the first.
func startLottery(t *testing.T, protected bool, squares, players int) (servertest.Client, terminal) {
	t.Helper()
	if testing.Short() {
		t.Skip("a lottery starts many processes")
	}
	servertest.Need(t, "jq")
	_, admin, term := startForAdmin(t, protected)
	rules := fmt.Sprintf(`{"admin_only":true,"bounds":{"x":0,"y":0,"width":%d,"height":1}}`, squares)
	admin.Do(t, "PUT", "/asteroids/juno", rules, 201)
	var wishes strings.Builder
	for i := range players {
		fmt.Fprintln(&wishes, wishOf(fmt.Sprintf("p%04d", i)))
	}
	term.write("wishes.json", wishes.String())
	return admin, term
}

func wishOf(owner string) string {
	return fmt.Sprintf(`{"owner":%q,"plot":{"x":0,"y":0,"width":1,"height":1}}`, owner)
}

// drawnOrder returns the players in the order of the saved draw.
func drawnOrder(term terminal) []string {
	term.t.Helper()
	draw, err := os.ReadFile(filepath.Join(term.dir, "wishes.json.draw"))
	must(term.t, err)
	return regexp.MustCompile(`p\d{4}`).FindAllString(string(draw), -1)
}

func wantWinners(t *testing.T, admin servertest.Client, want []string) []claim {
	t.Helper()
	var got []string
	claims := admin.All(t, "/claims?asteroid=juno&limit=1000").Claims
	for _, c := range claims {
		got = append(got, c.Owner)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the winners are %v, and not %v", got, want)
	}
	return claims
}

func TestAnInterruptedLotteryKeepsItsDraw(t *testing.T) {
	t.Parallel()
	admin, term := startLottery(t, true, 600, 700)
	var interrupted atomic.Bool
	term.url = startFaultyProxy(t, term.url, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && !interrupted.Swap(true) {
			loseResponse(r, server)
		}
		server.ServeHTTP(w, r)
	})

	term.fail(runLottery, "can be run again")
	order := drawnOrder(term)
	if len(order) != 700 || slices.IsSorted(order) {
		t.Fatalf("the draw is no shuffle of the wishes: %v", order)
	}
	wantWinners(t, admin, order[:500])

	results := term.run(runLottery, "600 of 700 wishes have a plot", `{"owner":"`+order[600]+`","code":"plot_taken"`)
	wantWinners(t, admin, order[:600])
	if again := term.run(runLottery); again != results {
		t.Errorf("a second run has other results:\n%s", again)
	}
}

func TestNobodyWinsALotteryTwice(t *testing.T) {
	t.Parallel()
	admin, term := startLottery(t, false, 2, 20)
	term.run(runLottery + " & other=$!; " + runLottery + "; wait $other")
	order := drawnOrder(term)
	first := wantWinners(t, admin, order[:2])[0]

	admin.Do(t, "DELETE", first.Path(), "", 204)
	term.run(runLottery)
	wantWinners(t, admin, order[1:3])

	term.run("echo '" + wishOf("latecomer") + "' >>wishes.json")
	term.fail(runLottery, "has changed since the draw")
}

func TestEachLotteryHasItsOwnDraw(t *testing.T) {
	t.Parallel()
	_, term := startLottery(t, false, 1, 20)
	term.run(runLottery)
	first := drawnOrder(term)
	term.run("rm wishes.json.draw; " + runLottery)
	if slices.Equal(drawnOrder(term), first) {
		t.Errorf("two draws have the order %v", first)
	}
}

func TestALotteryGrantsNothingAfterAMistake(t *testing.T) {
	t.Parallel()
	admin, term := startLottery(t, true, 10, 1)
	for wishes, words := range map[string]string{
		"":                                  "no wishes",
		"ada,0,0,1,1":                       "Correct wishes.json",
		wishOf("ada") + wishOf("ada"):       "ada has more than one wish",
		wishOf("ada") + wishOf(""):          "not a wish",
		wishOf("ada") + `{"owner":"bo"}`:    "not a wish",
		`{"owner":"bo","plot":[[0,0],[1]]}`: "not a wish",
	} {
		term.write("wishes.json", wishes)
		term.fail(runLottery, words)
	}
	term.fail("examples/lottery.sh juno missing.json", "missing.json")

	// An editor on Windows saves this. Bo's wish is outside the bounds, and tries to override them.
	const outside = `{"owner":"bo","override":true,"plot":{"x":50,"y":0,"width":1,"height":1}}`
	term.write("wishes.json", "\ufeff[\r\n"+wishOf("ada")+",\r\n"+outside+"\r\n]\r\n")
	term.fail("GRIDSTAKE_TOKEN= "+runLottery, `"unauthenticated"`)
	admin.Do(t, "PATCH", "/asteroids/juno", `{"admin_only":null}`, 200)
	term.fail(runLottery, "not admin_only")
	admin.Do(t, "PATCH", "/asteroids/juno", `{"admin_only":true,"opens_at":"2100-01-01T00:00:00Z"}`, 200)
	term.fail(runLottery, "opens at 2100")
	wantWinners(t, admin, nil)

	admin.Do(t, "PATCH", "/asteroids/juno", `{"opens_at":null}`, 200)
	term.run(runLottery, `{"owner":"bo","code":"invalid"`)
	wantWinners(t, admin, []string{"ada"})
}
