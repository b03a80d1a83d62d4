//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// races is how often each race of a shop is run.
const races = 100

// A shop sells the land of one asteroid through two replicas.
type shop struct {
	t        *testing.T
	replicas []*servertest.Process
	asteroid string
}

func TestAShopsRacesOnTwoReplicas(t *testing.T) {
	t.Parallel()
	args := []string{"--store", pgtest.Start(t).Database(t), "--jwt-secret", secret}
	replicas := []*servertest.Process{servertest.Start(t, args...), servertest.Start(t, args...)}
	run := func(asteroid string, race func(shop)) {
		t.Run(asteroid, func(t *testing.T) {
			s := shop{t, replicas, asteroid}
			s.admin(0).Do(t, http.MethodPut, "/asteroids/"+asteroid, `{"admin_only":true,"hold_seconds":600}`, 201)
			race(s)
		})
	}
	run("last-moment", shop.paymentsAtTheLastMoment) // alone, as it must aim at a millisecond

	var shops sync.WaitGroup // t.Parallel would run only one for each core, though they mostly wait for commits.
	for asteroid, race := range map[string]func(shop){
		"carts":           shop.cartsThatShareAPlot,
		"late-rejection":  shop.rejectionsThatRaceAPayment,
		"stale-notice":    shop.noticesForAnotherHold,
		"split-and-merge": shop.splitsAndMergesAmongRivals,
		"swap":            shop.swapsThatRaceASale,
		"pre-sale":        shop.aPreSaleAmongBots,
		"owners-slip":     shop.ownersWhoReleaseAll,
		"more-time":       shop.extensionsAmongRivals,
	} {
		shops.Go(func() { run(asteroid, race) })
	}
	shops.Wait()
}

// as returns a client of the replica whose turn it is.
func (s shop) as(caller access.Caller, turn int) servertest.Client {
	token, _ := access.Config{Secret: secret}.Sign(caller, time.Now().Add(time.Hour))
	return s.replicas[turn%2].As(token)
}

func (s shop) admin(turn int) servertest.Client {
	return s.as(access.Caller{Subject: "shop", Admin: true}, turn)
}

func (s shop) player(name string, turn int) servertest.Client {
	return s.as(access.Caller{Subject: name}, turn)
}

// lot is a plot of 2 x 2. Each race has a row of its own.
func (s shop) lot(row, column int, owner string) stake {
	return stake{X: 2 * column, Y: 2 * row, Width: 2, Height: 2, Asteroid: s.asteroid, Owner: owner,
		Ref: fmt.Sprint("order-", row, "/", column)}
}

// send makes a transaction that may be rejected, and returns its status.
func (s shop) send(turn int, items ...string) int {
	return status(s.admin(turn), http.MethodPost, "/claims/transaction", servertest.Transaction(items...))
}

// sell grants some plots for good.
func (s shop) sell(turn int, plots ...stake) []claim {
	var items []string
	for _, plot := range plots {
		plot.Override = true
		items = append(items, plot.Item())
	}
	return s.admin(turn).Transact(s.t, items...).Claims()
}

// guarded returns a change to a hold, on the condition that it is still the one that was ordered.
func guarded(kind string, hold claim) string {
	plot := stake{X: hold.Plot[0].X, Y: hold.Plot[0].Y, Width: hold.Plot[3].X - hold.Plot[0].X,
		Height: hold.Plot[3].Y - hold.Plot[0].Y}
	return hold.Item(kind,
		fmt.Sprintf(`"if":{"owner":%q,"ref":%q,"plot":%s,"hold":true}`, hold.Owner, hold.Ref, plot.Corners()))
}

// row tells who has each column of a row, from one read: the owner, with a ? for a hold, or - for nobody.
func (s shop) row(turn, row int) string {
	response, err := s.admin(turn).Try(http.MethodGet,
		fmt.Sprintf("/claims?asteroid=%s&bbox=0,%d,99,%d", s.asteroid, 2*row, 2*row+1), "")
	if err != nil || response.Status != http.StatusOK {
		return fmt.Sprint(err, response.Body)
	}
	columns := slices.Repeat([]string{"-"}, 5)
	for _, c := range servertest.Decode[servertest.Page](s.t, response).Claims {
		for x := c.Plot[0].X; x < c.Plot[3].X; x += 2 {
			if columns[x/2] = c.Owner; c.ExpiresAt != "" {
				columns[x/2] += "?"
			}
		}
	}
	return strings.TrimRight(strings.Join(columns, " "), " -")
}

// race makes some moves at once, and returns their statuses and the row that they leave.
// Meanwhile a reader on each replica requires that the row is always in one of some states.
func (s shop) race(row int, states []string, moves ...func() int) string {
	var over atomic.Bool
	var reading, readers, movers sync.WaitGroup
	for turn := range 2 {
		reading.Add(1)
		readers.Go(func() {
			reading.Done()
			for last := false; !last; {
				last = over.Load()
				if seen := s.row(turn, row); !slices.Contains(states, seen) {
					s.t.Errorf("row %d was seen as %q, which is none of %q", row, seen, states)
					return
				}
			}
		})
	}
	reading.Wait()
	statuses := make([]int, len(moves))
	for i := range moves {
		i = (i + row/2) % len(moves) // Each move in turn starts first.
		movers.Go(func() { statuses[i] = moves[i]() })
	}
	movers.Wait()
	over.Store(true)
	readers.Wait()
	return fmt.Sprint(statuses, " ", s.row(row, row))
}

// repeat runs a race on many rows. Each must end in one of some ways, and each of those must come about.
func (s shop) repeat(endings []string, race func(row int) string) {
	count := map[string]int{}
	for row := 0; row < races || len(count) < len(endings); row++ {
		ending := race(row)
		if count[ending]++; !slices.Contains(endings, ending) || row == 10*races {
			s.t.Fatalf("race %d ended as %q; the endings should be %q, and are %v", row, ending, endings, count)
		}
	}
	s.t.Log(count)
}

func (s shop) cartsThatShareAPlot() {
	const ada, bo = "ada? ada? ada?", "- - bo? bo? bo?"
	s.repeat([]string{"[200 409] " + ada, "[409 200] " + bo}, func(i int) string {
		return s.race(i, []string{"", ada, bo},
			func() int {
				return s.send(i, s.lot(i, 0, "ada").Item(), s.lot(i, 1, "ada").Item(), s.lot(i, 2, "ada").Item())
			},
			func() int {
				return s.send(i+1, s.lot(i, 4, "bo").Item(), s.lot(i, 3, "bo").Item(), s.lot(i, 2, "bo").Item())
			})
	})
}

// In paymentsAtTheLastMoment the last plot of a cart expires first, which is the worst case for its confirms.
func (s shop) paymentsAtTheLastMoment() {
	aroundExpiry(s.t, races, func(i int, await func(claim)) bool {
		cart := s.admin(i).Transact(s.t, s.lot(i, 0, "ada").Item(), s.lot(i, 1, "ada").Item()).Claims()
		cart = append(cart, s.admin(i).HoldBriefly(s.t, s.lot(i, 2, "ada")))
		ending := s.race(i, []string{"ada? ada? ada?", "ada ada ada", "ada? ada?"}, func() int {
			await(cart[2])
			return s.send(i/2, guarded("confirm", cart[0]), guarded("confirm", cart[1]), guarded("confirm", cart[2]))
		})
		if ending != "[200] ada ada ada" && ending != "[404] ada? ada?" {
			s.t.Fatalf("race %d ended as %q", i, ending)
		}
		return ending == "[200] ada ada ada"
	})
}

func (s shop) rejectionsThatRaceAPayment() {
	s.repeat([]string{"[200 409] ada", "[404 200] "}, func(i int) string {
		hold := s.admin(i).Stake(s.t, s.lot(i, 0, "ada"))
		return s.race(i, []string{"ada?", "ada", ""},
			func() int { return s.send(i, guarded("confirm", hold)) },
			func() int { return s.send(i+1, guarded("release", hold)) })
	})
}

// In noticesForAnotherHold a stored id has come to name a stranger's hold, as it can after a restore,
// or the buyer's own hold on more land than they paid for.
func (s shop) noticesForAnotherHold() {
	s.repeat([]string{"[409 409] ada? ada? bo?"}, func(i int) string {
		larger := s.lot(i, 0, "ada")
		larger.Width = 4
		holds := s.admin(i).Transact(s.t, larger.Item(), s.lot(i, 2, "bo").Item()).Claims()
		paidFor, lost := holds[0], holds[1]
		paidFor.Plot[3].X, lost.Owner = 2, "ada"
		return s.race(i, []string{"ada? ada? bo?"},
			func() int { return s.send(i, guarded("confirm", paidFor)) },
			func() int { return s.send(i+1, guarded("confirm", lost)) })
	})
}

// rival returns a move that stakes a lot. It is the shop's own, for another buyer, so admin_only does not stop it.
func (s shop) rival(turn, row, column int) func() int {
	return func() int {
		return status(s.admin(turn), http.MethodPost, "/claims", s.lot(row, column, "rival").String())
	}
}

func (s shop) splitsAndMergesAmongRivals() {
	s.repeat([]string{"[200 409 409] ada bo, [200 409 409] cy cy"}, func(i int) string {
		whole, half := s.lot(i, 0, "ada"), s.lot(i, 1, "bo")
		whole.Width, half.Override = 4, true
		parcel := s.sell(i, whole)[0]
		split := s.race(i, []string{"ada ada", "ada bo"}, func() int {
			return s.send(i, parcel.Item("resize", `"plot":`+s.lot(i, 0, "").Corners()), half.Item())
		}, s.rival(i, i, 1), s.rival(i+1, i, 1))

		halves := s.admin(i).All(s.t, fmt.Sprintf("/claims?asteroid=%s&bbox=0,%d,4,%d", s.asteroid, 2*i, 2*i+1)).Claims
		whole.Owner, whole.Override = "cy", true
		return split + ", " + s.race(i, []string{"ada bo", "cy cy"}, func() int {
			return s.send(i, halves[0].Item("release"), halves[1].Item("release"), whole.Item())
		}, s.rival(i, i, 0), s.rival(i+1, i, 1))
	})
}

func (s shop) swapsThatRaceASale() {
	s.repeat([]string{"[200 404] bo ada", "[404 201] ada cy"}, func(i int) string {
		parcels := s.sell(i, s.lot(i, 0, "ada"), s.lot(i, 1, "bo"))
		return s.race(i, []string{"ada bo", "bo ada", "ada cy"},
			func() int {
				return s.send(i, parcels[0].Item("transfer", `"owner":"bo"`), parcels[1].Item("transfer", `"owner":"ada"`))
			},
			func() int {
				return status(s.admin(i+1), http.MethodPost, parcels[1].Path()+"/transfer", `{"owner":"cy"}`)
			})
	})
}

// In aPreSaleAmongBots the shop stakes for the players on its list, who get holds under the rules, and nobody else gets
// in.
func (s shop) aPreSaleAmongBots() {
	s.admin(0).Do(s.t, http.MethodPatch, "/asteroids/"+s.asteroid, `{"max_claims_per_owner":1}`, 200)
	s.repeat([]string{"[200 403 403] listed?, then 409"}, func(i int) string {
		listed, bot := fmt.Sprint("listed", i), s.lot(i, 0, "bot")
		ending := s.race(i, []string{"", listed + "?"},
			func() int { return s.send(i, s.lot(i, 0, listed).Item()) },
			func() int { return status(s.player("bot", i), http.MethodPost, "/claims", bot.String()) },
			func() int {
				return status(s.player("bot", i+1), http.MethodPost, "/claims/transaction", servertest.Transaction(bot.Item()))
			})
		return fmt.Sprint(strings.Replace(ending, listed, "listed", 1), ", then ", s.send(i, s.lot(i, 1, listed).Item()))
	})
}

func (s shop) ownersWhoReleaseAll() {
	s.repeat([]string{"[200 200 403] di"}, func(i int) string {
		hold := s.admin(i).Stake(s.t, s.lot(i, 0, "di"))
		return s.race(i, []string{"di?", "di"},
			func() int { return s.send(i, guarded("confirm", hold)) },
			func() int { return status(s.player("di", i+1), http.MethodDelete, "/claims?owner=di", "") },
			func() int { return status(s.player("di", i), http.MethodDelete, hold.Path(), "") })
	})
	if kept := s.admin(0).All(s.t, "/claims?owner=di").Claims; len(kept) != races {
		s.t.Errorf("%d of %d claims are left", len(kept), races)
	}
}

// In extensionsAmongRivals an imported hold gets more time, by a request that is sent twice.
func (s shop) extensionsAmongRivals() {
	end := time.Now().Add(48 * time.Hour).UTC().Truncate(time.Second).Format("2006-01-02T15:04:05.000Z")
	s.repeat([]string{"[200 200 409] ada? until " + end}, func(i int) string {
		order := s.lot(i, 0, "ada")
		order.StakedAt, order.ExpiresAt = "2020-01-01T00:00:00Z", time.Now().Add(time.Hour).Format(time.RFC3339)
		hold := s.admin(i).Stake(s.t, order)
		order.ExpiresAt = end
		ending := s.race(i, []string{"ada?"},
			func() int { return s.send(i, guarded("release", hold), order.Item()) },
			func() int { return s.send(i+1, guarded("release", hold), order.Item()) },
			s.rival(i, i, 0))
		return ending + " until " + s.admin(i).All(s.t, "/claims?asteroid="+s.asteroid+"&ref="+order.Ref).Claims[0].ExpiresAt
	})
}
