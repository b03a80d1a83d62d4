package store

import "gridstake/internal/land"

// maxCursors is how many cursors a releaseCursors keeps.
const maxCursors = 4096

// releaseCursors has, for the filter of each unfinished bulk release, an id up to which no stored claim matches.
// That stays true, as new claims get greater ids. The next search for the filter starts there, so one that
// must pass over millions of other claims gets further each time.
type releaseCursors map[selection]land.Position

func (c releaseCursors) set(f selection, id land.Position) {
	if _, known := c[f]; !known && len(c) >= maxCursors {
		for arbitrary := range c {
			delete(c, arbitrary)
			break
		}
	}
	c[f] = id
}

// A selection is a filter that also excludes some asteroids.
type selection struct {
	land.Filter
	spared asteroidSet
}

// An asteroidSet has a bit for each asteroidIndex. It is a string so that it can be part of a map's key.
type asteroidSet string

func (s asteroidSet) has(a asteroidIndex) bool { return int(a/8) < len(s) && s[a/8]>>(a%8)&1 == 1 }

// spared returns those stored asteroids within a filter whose rules, in the draft, make spare report true.
func (d *Draft) spared(f land.Filter, spare func(land.Rules) bool) asteroidSet {
	if spare == nil {
		return ""
	}
	var set []byte
	for index, a := range d.store.records.asteroids.from(0) {
		rules := &a.Rules
		if drafted := d.asteroids[a.Name]; drafted != nil {
			rules = &drafted.rules
		}
		if (f.Asteroid == "" || f.Asteroid == a.Name) && spare(*rules) {
			set = append(set, make([]byte, int(index/8)+1-len(set))...)
			set[index/8] |= 1 << (index % 8)
		}
	}
	return asteroidSet(set)
}

// Select returns up to limit of the live claims that match a filter and whose id is at most through, oldest
// first, and reports whether there may be more. Its work is bounded, so it may return few or none although there
// are more. A loop that releases what it returns, and calls it again, always ends.
// It skips the asteroids for whose rules spare reports true. Spare may be nil.
func (d *Draft) Select(
	f land.Filter, through land.Position, limit int, spare func(land.Rules) bool,
) (claims []land.Claim, more bool) {
	// One more than the limit shows whether there are more.
	ids, complete := d.matchingStored(selection{f, d.spared(f, spare)}, min(through, d.first-1), limit+1)
	for _, id := range ids {
		if c, live := d.Claim(id); live {
			claims = append(claims, c)
		}
	}
	for id := d.first; complete && id <= through && id < d.Next() && len(claims) <= limit; id++ {
		if c, live := d.Claim(id); live && f.Match(c) && (spare == nil || !spare(d.asteroid(c.Asteroid).rules)) {
			claims = append(claims, c)
		}
	}
	return claims[:min(limit, len(claims))], len(claims) > limit || !complete
}

// matchingStored returns the first matches in the store, among which may be some that the draft removes.
func (d *Draft) matchingStored(f selection, through land.Position, want int) (ids []land.Position, complete bool) {
	s := d.store
	q := s.query(f.Filter)
	q.spared = f.spared
	search := q.search(s.cursors[f], through, want+len(d.removed))
	search.run(maxBudget)
	ids, end := search.found, search.end
	switch {
	case end == through:
		delete(s.cursors, f)
	case len(ids) == 0:
		s.cursors.set(f, end)
	default:
		s.cursors.set(f, ids[0]-1) // and no further, as this draft may never be committed
	}
	return ids, end == through
}
