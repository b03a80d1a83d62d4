package store

import (
	"slices"
	"strings"
	"time"

	"gridstake/internal/land"
)

// An asteroidIndex stands for an asteroid in a record.
type asteroidIndex uint32

type asteroid struct {
	land.Asteroid
	index  asteroidIndex
	claims idList // the last-claim index

	// The plot indexes, which the ledger leaves to the Store.
	shards shards
	tree   tree // the overlap and longest-side index
}

// A ledger is the asteroids and the live claims, with every index but those by plot.
type ledger struct {
	mark land.Mark

	asteroids []*asteroid // by asteroidIndex
	sorted    []*asteroid // by name
	named     map[string]*asteroid

	rows
	owners       owners
	refs         refs
	holds        holds
	replacements map[land.Position]land.Position // from a claim that was replaced to the live one that did it

	past past // for the views that are open
}

func newLedger() ledger {
	l := ledger{
		named:        map[string]*asteroid{},
		owners:       newOwners(),
		refs:         newRefs(),
		holds:        newHolds(),
		replacements: map[land.Position]land.Position{},
		past:         newPast(),
	}
	l.ensureAsteroid(land.DefaultAsteroid)
	return l
}

// record applies the next events of the journal.
func (l *ledger) record(events []land.Event) {
	for i := range events {
		l.mark = events[i].Mark
		mutate(l, &events[i])
	}
}

func (l *ledger) addClaim(c *land.Claim) {
	r := l.newRow(c)
	l.insert(&r)
	l.owners.add(r.holding, r.id)
	l.asteroids[r.asteroid].claims.add(r.id)
	l.indexExtra(&r)
}

func (l *ledger) indexExtra(r *row) {
	l.holds.add(r.hold())
	if r.ref != "" {
		l.refs.add(r, &l.rows)
	}
	if r.replaces != 0 {
		l.replacements[r.replaces] = r.id
	}
}

func (l *ledger) removeClaim(c *land.Claim) {
	r, _ := l.row(c.ID)
	l.past.keep(&r, l.mark.Position)
	l.delete(&r)
	l.owners.remove(r.holding, r.id, l.mark.Position)
	l.asteroids[r.asteroid].claims.remove(r.id)
	l.holds.remove(r.hold())
	if r.ref != "" {
		l.refs.remove(&r)
	}
	delete(l.replacements, r.replaces)
}

func (l *ledger) changeClaim(c *land.Claim) {
	r, _ := l.row(c.ID)
	l.past.keep(&r, l.mark.Position)
	l.setExpiry(&r, expiryOf(c))
	l.holds.remove(r.hold())
	l.holds.add(hold{expiryOf(c), r.id, r.asteroid})
}

func (l *ledger) putAsteroid(a *land.Asteroid) { l.ensureAsteroid(a.Name).Rules = a.Rules }

// ensureAsteroid returns the asteroid of that name, and creates it without rules if there is none.
func (l *ledger) ensureAsteroid(name string) *asteroid {
	if a := l.named[name]; a != nil {
		return a
	}
	a := &asteroid{Asteroid: land.Asteroid{Name: name}, index: asteroidIndex(len(l.asteroids))}
	i, _ := l.searchName(name)
	l.sorted = slices.Insert(l.sorted, i, a)
	l.asteroids = append(l.asteroids, a)
	l.named[name] = a
	return a
}

func (l *ledger) searchName(name string) (int, bool) {
	return slices.BinarySearchFunc(l.sorted, name, func(a *asteroid, name string) int {
		return strings.Compare(a.Name, name)
	})
}

// holdingOf reports false if the asteroid does not exist, or the owner has no claim anywhere.
func (l *ledger) holdingOf(asteroid, owner string) (holding, bool) {
	a := l.named[asteroid]
	index, known := l.owners.indexes[owner]
	if a == nil || !known {
		return holding{}, false
	}
	return holding{index, a.index}, true
}

// claim reports false unless the claim is live.
func (l *ledger) claim(id land.Position) (land.Claim, bool) {
	r, live := l.row(id)
	if !live {
		return land.Claim{}, false
	}
	return l.claimOf(&r), true
}

// claims returns claims that are all live.
func (l *ledger) claims(ids []land.Position) []land.Claim {
	claims := make([]land.Claim, len(ids))
	for i, id := range ids {
		claims[i], _ = l.claim(id)
	}
	return claims
}

// newRow converts a claim that is about to be inserted, and interns its owner.
func (l *ledger) newRow(c *land.Claim) row {
	h := holding{l.owners.intern(c.Owner, l.past.oldestView()), l.named[c.Asteroid].index}
	return row{c.ID, record{c.Plot, c.StakedAt.UnixMilli(), h}, extra{c.Ref, expiryOf(c), c.Replaces, c.Origin}}
}

func (l *ledger) claimOf(r *row) land.Claim {
	c := land.Claim{
		ID:       r.id,
		Asteroid: l.asteroids[r.asteroid].Name,
		Owner:    l.owners.all[r.owner].name,
		Plot:     r.plot,
		StakedAt: time.UnixMilli(r.stakedAt).UTC(),
		Ref:      r.ref,
		Replaces: r.replaces,
		Origin:   r.origin,
	}
	if r.expiresAt != 0 {
		c.ExpiresAt = time.UnixMilli(r.expiresAt).UTC()
	}
	return c
}
