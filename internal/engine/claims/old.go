package claims

import (
	"context"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

// These stand in for the earlier calls until their callers have moved.

// Chapter is HistoryPage.
type Chapter = HistoryPage

// Survey is Summary.
func (r *Registry) Survey(ctx context.Context, a string) (store.Summary, error) {
	return r.Summary(ctx, a)
}

// Surveys is Summaries.
func (r *Registry) Surveys(ctx context.Context, after string, limit int) ([]store.Summary, bool, error) {
	return r.Summaries(ctx, after, limit)
}

// LongestOf returns the limit longest of the live claims that match a filter: the earliest first, on a tie.
func (r *Registry) LongestOf(ctx context.Context, f land.Filter, limit int) (store.Page, error) {
	if err := r.catchUp(ctx, f.Asteroid); err != nil {
		return store.Page{}, err
	}
	return r.store.LongestOf(f, limit), nil
}

// View returns all the live claims as of now, for a reader that takes long. The caller closes it.
// It makes sure that an asteroid exists, unless that is empty.
func (r *Registry) View(ctx context.Context, asteroid string) (*store.View, error) {
	if err := r.catchUp(ctx, asteroid); err != nil {
		return nil, err
	}
	return r.store.View(), nil
}

// Coverage says how much of each pixel of a map tile is claimed. It does not wait for the journal, so that it can be
// called while holding a core: the caller first reads the asteroid's Summary.
func (r *Registry) Coverage(asteroid string, z, x, y int) *store.Coverage {
	return r.store.Coverage(asteroid, z, x, y)
}

// SearchHistory is the Reader's.
func (r *Registry) SearchHistory(ctx context.Context, f land.EventFilter, after land.Position, limit int) (HistoryPage, error) {
	if err := r.catchUp(ctx, f.Asteroid); err != nil {
		return HistoryPage{}, err
	}
	return Reader{r}.SearchHistory(ctx, f, after, limit)
}

// Locate is the Reader's.
func (r *Registry) Locate(ctx context.Context, asteroid string, place Place) (land.Position, error) {
	if err := r.catchUp(ctx, asteroid); err != nil {
		return 0, err
	}
	return Reader{r}.Locate(ctx, place)
}
