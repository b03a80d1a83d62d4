package maptile

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/api/maptile/raster"
	"gridstake/internal/fair"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// newCache returns a cache of a store that takes a while to catch up.
func newCache() (*Cache, *store.Store) {
	s := store.New()
	return NewCache(func(_ context.Context, asteroid string) (store.Plots, error) {
		time.Sleep(100 * time.Millisecond)
		return s.Plots(asteroid), nil
	}, fair.NewScheduler(1, func() bool { return false })), s
}

var whole = Address{Asteroid: land.DefaultAsteroid}

func get(t *testing.T, c *Cache, client string) Tile {
	t.Helper()
	job := fair.NewJob(t.Context(), fair.Client{Name: client}, nil)
	defer job.Done()
	tile, err := c.Get(job, whole)
	if err != nil || len(tile.PNG) == 0 {
		t.Errorf("got %d bytes, %v", len(tile.PNG), err)
	}
	return tile
}

func TestViewersShareADrawingForASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := newCache()
		started := time.Now()
		var viewers sync.WaitGroup
		for range 50 { // ApplyEach comes before the first drawing is done.
			viewers.Go(func() {
				if tile := get(t, c, "ada"); !tile.expires.Equal(started.Add(lifetime)) {
					t.Errorf("the tile was drawn again, to expire after %v", tile.expires.Sub(started))
				}
			})
			time.Sleep(time.Millisecond)
		}
		viewers.Wait()

		first := get(t, c, "ada")
		plot := land.Span(land.Coord{}, land.Coord{X: 1, Y: 1})
		s.Apply([]land.Event{{Revision: land.Revision{Position: 1}, Type: land.Staked,
			Claim: land.Claim{ID: 1, Asteroid: whole.Asteroid, Plot: plot}}})
		time.Sleep(lifetime - time.Since(started) - time.Millisecond)
		old := get(t, c, "ada")
		time.Sleep(time.Millisecond)
		changed := get(t, c, "ada")
		time.Sleep(lifetime)
		if same := get(t, c, "ada"); old.ETag != first.ETag || changed.ETag == old.ETag || same.ETag != changed.ETag {
			t.Errorf("the ETag went from %s to %s, then with a change to %s, and without one to %s", first.ETag, old.ETag,
				changed.ETag, same.ETag)
		}
	})
}

func TestAViewerDoesNotWaitForAStrangerWhoAskedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := newCache()
		var greedy sync.WaitGroup
		for range 8 {
			greedy.Go(func() {
				job := fair.NewJob(t.Context(), fair.Client{Name: "greedy"}, nil)
				defer job.Done()
				_ = job.Schedule(c.scheduler)
				time.Sleep(time.Second)
			})
		}
		greedy.Go(func() { get(t, c, "greedy") })
		time.Sleep(time.Second / 2)
		asked := time.Now()
		if get(t, c, "ada"); time.Since(asked) != time.Second/2 {
			t.Errorf("she waited for %v", time.Since(asked))
		}
		greedy.Wait()
	})
}

func TestATileThatNobodyWaitsForIsNotDrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := newCache()
		viewer, leave := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, leave)
		if _, err := c.Get(fair.NewJob(viewer, fair.Client{Name: "ada"}, nil), whole); !errors.Is(err, context.Canceled) ||
			c.tiles.Len() != 0 {
			t.Errorf("got %v, after %d drawings", err, c.tiles.Len())
		}
	})
}

func TestAMapTileKeepsEachPixelsOpacity(t *testing.T) {
	var opacity raster.Coverage
	for i := range opacity {
		opacity[i] = byte(i%raster.TileSide + 3*(i/raster.TileSide))
	}
	file, err := encode(&opacity)
	if err != nil {
		t.Fatal(err)
	}
	tile, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if tile.Bounds() != image.Rect(0, 0, 256, 256) {
		t.Fatalf("the tile covers %v", tile.Bounds())
	}
	for i, want := range opacity {
		x, y := i%raster.TileSide, i/raster.TileSide
		if _, _, _, alpha := tile.At(x, y).RGBA(); byte(alpha>>8) != want {
			t.Fatalf("(%d, %d) has the opacity %d, not %d", x, y, alpha>>8, want)
		}
	}
}
