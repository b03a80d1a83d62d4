package store

import (
	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// maxCachedBlocks limits the caches of all the finders together, to 16 MiB. One search adds at most 81 blocks.
const maxCachedBlocks = 4096

// finders search for free land. Their caches outlive a draft, and are always true of the newest one. So whatever frees
// land must invalidate them: a release in a draft or in Apply, a rollback, or a draft that was never committed.
type finders struct {
	byAsteroid map[string]*geometry.Finder
	blocks     int                       // in all their caches
	drafted    map[string]*geometry.Tree // the newest draft's stakes, on the asteroids that it has searched
	released   map[land.Position]bool    // by the newest draft, so that Apply need not invalidate them again
}

func newFinders() finders {
	return finders{byAsteroid: map[string]*geometry.Finder{}, drafted: map[string]*geometry.Tree{}}
}

// invalidate tells the asteroid's finder, if any, that the land of a claim is free.
func (f *finders) invalidate(c *land.Claim) { f.byAsteroid[c.Asteroid].Invalidate(c.Plot) }

// startDraft invalidates the plots that the previous draft staked, unless they were committed.
func (f *finders) startDraft(d *Draft) {
	for asteroid, stakes := range f.drafted {
		stakes.Root().EachOverlapping(land.Grid, func(e geometry.Entry) bool {
			if d.store.shards.get(asteroid, e.Plot) == 0 {
				f.byAsteroid[asteroid].Invalidate(e.Plot)
			}
			return true
		})
	}
	clear(f.drafted)
	f.released = d.removed
}

// NearestFree looks for free land on an asteroid. See [geometry.Finder.NearestFree].
func (d *Draft) NearestFree(asteroid string, plot land.Plot, maxShift int32, bounds land.Plot) (land.Plot, bool) {
	f, a := &d.store.finders, d.asteroid(asteroid)
	if f.blocks >= maxCachedBlocks {
		*f = newFinders()
	}
	finder := f.byAsteroid[asteroid]
	if finder == nil {
		finder = &geometry.Finder{}
		f.byAsteroid[asteroid] = finder
	}
	f.drafted[asteroid] = &a.added
	claims := func(p land.Plot, visit func(geometry.Entry) bool) { d.eachOverlapping(a, p, visit) }
	before := finder.Blocks()
	found, ok := finder.NearestFree(claims, plot, maxShift, bounds)
	f.blocks += finder.Blocks() - before
	return found, ok
}
