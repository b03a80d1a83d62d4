// Package maptile draws map tiles, and shares each drawing among its viewers.
package maptile

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"time"

	"github.com/cespare/xxhash/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"gridstake/internal/api/maptile/raster"
	"gridstake/internal/fair"
	"gridstake/internal/geometry"
	"gridstake/internal/store"
)

const (
	// lifetime is how long one drawing of a tile is shown to all who ask.
	lifetime = time.Second
	// maxCachedTiles bounds the cache at about 64 MiB, as a tile has a byte a pixel at worst. Most have a few KiB.
	maxCachedTiles = 1024
)

// A PlotLoader returns the plots of an asteroid, once they have every change that anybody has been told of.
type PlotLoader func(ctx context.Context, asteroid string) (store.Plots, error)

// An Address names a map tile.
type Address struct {
	Asteroid string
	Z, X, Y  int
}

// A Tile is a drawing, which does not change once it is in the cache.
type Tile struct {
	PNG     []byte
	ETag    string // of its pixels, so it is the same on every replica, and for as long as they are
	expires time.Time
}

// A Cache shares each drawing of a map tile among its viewers.
type Cache struct {
	load      PlotLoader
	scheduler *fair.Scheduler
	tiles     *lru.Cache[Address, Tile]
}

// NewCache returns an empty cache that draws in the time slices of a scheduler.
func NewCache(load PlotLoader, scheduler *fair.Scheduler) *Cache {
	tiles, _ := lru.New[Address, Tile](maxCachedTiles) // It fails only for a size under 1.
	return &Cache{load, scheduler, tiles}
}

// Get returns a tile from the cache, or else draws it. Each viewer waits for a time slice of its own, and not for
// whoever asked first, who may be far back in the queue. The first to get one draws the tile for them all.
func (c *Cache) Get(job *fair.Job, a Address) (Tile, error) {
	asked := time.Now()
	if t, cached := c.tiles.Get(a); cached && asked.Before(t.expires) {
		return t, nil
	}
	plots, err := c.load(job.Context(), a.Asteroid)
	if err != nil {
		return Tile{}, err
	}
	if err := job.Schedule(c.scheduler); err != nil {
		return Tile{}, err
	}
	defer job.Yield()
	old, cached := c.tiles.Get(a)
	if cached && asked.Before(old.expires) {
		return old, nil
	}

	var coverage *raster.Coverage
	plots.Read(func(root *geometry.Node) { coverage = raster.Draw(root, a.Z, a.X, a.Y) })
	t := Tile{PNG: old.PNG, ETag: fmt.Sprintf(`"%016x"`, xxhash.Sum64(coverage[:])), expires: asked.Add(lifetime)}
	if t.ETag != old.ETag {
		if t.PNG, err = encode(coverage); err != nil {
			return Tile{}, err
		}
	}
	c.tiles.Add(a, t)
	return t, nil
}

// inks is one colour at every opacity, so that a pixel's opacity is its index.
var inks = func() color.Palette {
	palette := make(color.Palette, 256)
	for alpha := range palette {
		palette[alpha] = color.NRGBA{R: 0xd9, G: 0x6c, B: 0x1e, A: uint8(alpha)}
	}
	return palette
}()

// encode returns a tile as a PNG, with no spare capacity, since the cache keeps it.
func encode(coverage *raster.Coverage) ([]byte, error) {
	const side = raster.TileSide
	tile := image.Paletted{Pix: coverage[:], Stride: side, Rect: image.Rect(0, 0, side, side), Palette: inks}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	var file bytes.Buffer
	err := encoder.Encode(&file, &tile)
	return bytes.Clone(file.Bytes()), err
}
