package store

import (
	"slices"
	"time"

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
