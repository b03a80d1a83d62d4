package store

import (
	"sync"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// A Loader builds a store from a whole journal, or from a snapshot and the events after it. It is several times
// quicker than Apply, as it indexes only the claims that are left at the end, and all at once.
type Loader struct {
	store *Store // with its records, and the numbers of its asteroids and owners, but no index of claims
	owned []int  // how many claims each owner has, by ownerIndex
}

// NewLoader starts at the empty history.
func NewLoader() *Loader { return &Loader{store: New()} }

// countOwned fills owned after a snapshot has been read into the records.
// That is quicker than counting while reading, as the CPU can wait for several cache misses at once.
func (l *Loader) countOwned() {
	l.owned = make([]int, l.store.records.owners.len)
	for _, r := range l.store.records.claims.from(0) {
		l.owned[r.owner]++
	}
}

// Revision is that of the last event loaded.
func (l *Loader) Revision() land.Revision { return l.store.records.revision }

// View returns the claims that are loaded so far. It needs no index, and so far less memory than Store.
func (l *Loader) View() *View { return l.store.View() }

// Add loads the next events of the journal. The caller may reuse the slice.
func (l *Loader) Add(events []land.Event) {
	s := l.store
	for i := range events {
		e := &events[i]
		s.records.revision = e.Revision
		switch e.Type {
		case land.Staked:
			owner := s.insert(&e.Claim).owner
			if int(owner) == len(l.owned) {
				l.owned = append(l.owned, 0)
			}
			l.owned[owner]++
		case land.Released:
			owner := s.records.delete(e.Claim.ID).owner
			if l.owned[owner]--; l.owned[owner] == 0 {
				s.forgetOwner(owner)
			}
		case land.Confirmed:
			s.records.setExpiry(&e.Claim)
		case land.AsteroidPut:
			s.putAsteroid(e.Asteroid)
		case land.Noop:
		}
	}
}

// Store builds the indexes, and returns the store. The loader must not be used again.
func (l *Loader) Store() *Store {
	var wg sync.WaitGroup
	wg.Go(l.indexOwners)
	wg.Go(l.indexExtras)
	wg.Go(l.indexAsteroids)
	wg.Wait()
	s := l.store
	*l = Loader{}
	return s
}

// indexOwners sorts the claims by owner first. Indexing them in order of id would cost three cache misses each.
func (l *Loader) indexOwners() {
	type claim struct {
		id land.Position
		ownerOnAsteroid
	}
	byOwner, owners := newGroups[claim](l.owned), &l.store.owners
	for id, r := range l.store.records.claims.from(0) {
		byOwner.add(int(r.owner), claim{id, r.ownerOnAsteroid})
	}
	var ids []land.Position
	for index, name := range l.store.records.owners.from(0) {
		ids = ids[:0]
		claims, counted := byOwner.between(int(index), int(index)+1), 0
		for i, c := range claims {
			ids = append(ids, c.id)
			if next := i + 1; next == len(claims) || claims[next].asteroid != c.asteroid { // Most owners keep to one.
				owners.addOwned(c.ownerOnAsteroid, int32(next-counted))
				counted = next
			}
		}
		owners.byName.get(*name).claims.add(ids...)
	}
}

func (l *Loader) indexExtras() {
	records := &l.store.records
	recordOf := records.claims.getter()
	for id, x := range records.extras.from(0) {
		l.store.indexExtra(&row{id, *recordOf(id), *x})
	}
}

// indexAsteroids sorts the claims by shard first, which keeps the map that is being filled in the CPU's cache.
func (l *Loader) indexAsteroids() {
	s := l.store
	groupOf := func(r *record) int { return int(r.asteroid)*shardCount + shardOf(r.plot) }
	sizes := make([]int, s.asteroids.Len()*shardCount)
	for id, r := range s.records.claims.from(0) {
		s.appendClaim(r.asteroid, id)
		sizes[groupOf(r)]++
	}
	byShard := newGroups[geometry.Entry](sizes)
	for id, r := range s.records.claims.from(0) {
		byShard.add(groupOf(r), geometry.Entry{Plot: r.plot, ID: id})
	}

	var wg sync.WaitGroup
	for n := range s.shards {
		wg.Go(func() {
			for index, a := range s.records.asteroids.from(0) {
				group := int(index)*shardCount + n
				s.shards[n].fill(a.Name, byShard.between(group, group+1))
			}
		})
	}
	wg.Wait() // before Build reorders the entries
	for index := range s.longestSide {
		s.longestSide[index] = geometry.Build(byShard.between(index*shardCount, (index+1)*shardCount))
	}
}

// groups is a counting sort: items are added in any order, and end up side by side with the others of their group.
type groups[T any] struct {
	items  []T
	starts []int // of each group, and then the end of the last
	next   []int // where each group's next item goes
}

// newGroups allocates groups of exactly these sizes.
func newGroups[T any](sizes []int) groups[T] {
	g := groups[T]{starts: make([]int, len(sizes)+1), next: make([]int, len(sizes))}
	for i, size := range sizes {
		g.next[i] = g.starts[i]
		g.starts[i+1] = g.starts[i] + size
	}
	g.items = make([]T, g.starts[len(sizes)])
	return g
}

func (g *groups[T]) add(group int, item T) {
	g.items[g.next[group]] = item
	g.next[group]++
}

// between returns the items of the groups from one up to another, in the order in which each group got them.
func (g *groups[T]) between(from, to int) []T { return g.items[g.starts[from]:g.starts[to]] }
