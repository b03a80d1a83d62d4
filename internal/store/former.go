package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"gridstake/internal/api/maptile/raster"
	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// Survey is the former name of Summary.
type Survey = Summary

// Survey is the former name of Summary.
func (s *Store) Survey(asteroid string) Summary { return s.Summary(asteroid) }

// Surveys is the former name of Summaries.
func (s *Store) Surveys(after string, limit int) ([]Summary, bool) { return s.Summaries(after, limit) }

// Survey is the former name of Summary.
func (d *Draft) Survey(asteroid string) Summary { return d.Summary(asteroid) }

// Matching is Select, sparing nothing.
func (d *Draft) Matching(f land.Filter, through land.Position, limit int) ([]land.Claim, bool) {
	return d.Select(f, through, limit, nil)
}

// Due returns up to limit of the holds that expire at or before now, the earliest first. Draft.DueHolds replaces it.
func (s *Store) Due(now time.Time, limit int) []land.Claim {
	var due []land.Claim
	d := s.Draft(nil)
	for _, name := range d.AsteroidsWithDueHolds(now) {
		end := len(due) + limit
		for c := range d.DueHolds(name, now) {
			if due = append(due, c); len(due) >= end {
				break
			}
		}
	}
	slices.SortStableFunc(due, func(a, b land.Claim) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	return due[:min(limit, len(due))]
}

// Overlapping is OverlappingOther, passing over nothing.
func (d *Draft) Overlapping(asteroid string, plot land.Plot) (land.Claim, bool) {
	return d.OverlappingOther(asteroid, plot, 0)
}

// List is ListByID without a context.
func (s *Store) List(f land.Filter, after land.Position, limit int) Page {
	page, _ := s.ListByID(context.Background(), f, after, limit)
	return page
}

// LongestOf is ListLongest without a context.
func (s *Store) LongestOf(f land.Filter, limit int) Page {
	page, _ := s.ListLongest(context.Background(), f, limit)
	return page
}

// Close does nothing.
func (v *View) Close() {}

// Claims filters All. ViewOf replaces it.
func (v *View) Claims(f land.Filter) iter.Seq[land.Claim] {
	return func(yield func(land.Claim) bool) {
		for c := range v.All() {
			if f.Match(c) && !yield(c) {
				return
			}
		}
	}
}

// Coverage has moved to the package raster.
type Coverage = raster.Coverage

// MaxZoom has moved to the package raster.
const MaxZoom = raster.MaxZoom

// IsTile has moved to the package raster.
func IsTile(z, x, y int) bool { return raster.IsTile(z, x, y) }

// Coverage is raster.Draw of Plots.
func (s *Store) Coverage(asteroid string, z, x, y int) (tile *Coverage) {
	s.Plots(asteroid).Read(func(root *geometry.Node) { tile = raster.Draw(root, z, x, y) })
	return tile
}

// NearestFree is NearestFreePlot, with a rough figure for its work.
func (d *Draft) NearestFree(asteroid string, plot land.Plot, maxShift int32, bounds land.Plot, maxClaims int) (found land.Plot, ok bool, looked int) {
	found, ok = d.NearestFreePlot(asteroid, plot, maxShift, bounds, maxClaims)
	if !ok {
		looked = maxClaims
	}
	return found, ok, looked
}
