package claims

import (
	"context"
	"fmt"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

// catchUp returns once the store has every change that anybody had been told of when it was called.
// It also makes sure that an asteroid exists, unless that is empty.
func (r *Registry) catchUp(ctx context.Context, asteroid string) error {
	if err := r.checkReadable(); err != nil {
		return err
	}
	if r.journal.Shared() {
		synced, err := r.queue.addReader()
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-synced.done:
		}
		if synced.err != nil {
			return synced.err
		}
	}
	if asteroid != "" && !r.store.Has(asteroid) {
		return unknownAsteroid(asteroid)
	}
	return nil
}

// checkReadable says why the store may not be read. Where this process is the only writer,
// the store is current even while the journal fails, so reads go on.
func (r *Registry) checkReadable() error {
	if err := r.health.checkCurrent(); err != nil && (r.journal.Shared() || !r.isLoaded()) {
		return err
	}
	return nil
}

// Claim returns a live claim.
func (r *Registry) Claim(ctx context.Context, id land.Position) (land.Claim, error) {
	if err := r.catchUp(ctx, ""); err != nil {
		return land.Claim{}, err
	}
	claim, live := r.store.Claim(id)
	if !live {
		return claim, notLive(id)
	}
	return claim, nil
}

// Check says who holds an identical plot. Nobody holds the zero plot.
func (r *Registry) Check(ctx context.Context, asteroid string, plot land.Plot) (store.Standing, error) {
	if err := r.catchUp(ctx, asteroid); err != nil {
		return store.Standing{}, err
	}
	return r.store.Check(asteroid, plot), nil
}

// Last returns the live claim that was granted last on an asteroid.
func (r *Registry) Last(ctx context.Context, asteroid string) (land.Claim, error) {
	return r.pick(ctx, asteroid, (*store.Store).Last)
}

// Longest returns the live claim with the longest side on an asteroid: the earliest, on a tie.
func (r *Registry) Longest(ctx context.Context, asteroid string) (land.Claim, error) {
	return r.pick(ctx, asteroid, (*store.Store).Longest)
}

func (r *Registry) pick(
	ctx context.Context, asteroid string, best func(*store.Store, string) (land.Claim, bool),
) (land.Claim, error) {
	if err := r.catchUp(ctx, asteroid); err != nil {
		return land.Claim{}, err
	}
	claim, found := best(r.store, asteroid)
	if !found {
		return claim, fmt.Errorf("%w: the asteroid %s has no live claim", ErrNotFound, asteroid)
	}
	return claim, nil
}

// Summary describes an asteroid.
func (r *Registry) Summary(ctx context.Context, asteroid string) (store.Summary, error) {
	if err := r.catchUp(ctx, asteroid); err != nil {
		return store.Summary{}, err
	}
	return r.store.Summary(asteroid), nil
}

// Summaries describes up to limit asteroids whose names sort after a name, and reports whether more follow.
func (r *Registry) Summaries(ctx context.Context, after string, limit int) ([]store.Summary, bool, error) {
	if err := r.catchUp(ctx, ""); err != nil {
		return nil, false, err
	}
	summaries, more := r.store.Summaries(after, limit)
	return summaries, more, nil
}

// A Reader makes the reads that may take long. It has caught up with the journal, so none of them waits for the
// sequencer, and a caller can wait for a time slice in between.
type Reader struct{ registry *Registry }

// CatchUp returns a reader that sees every change that anybody has been told of.
// It makes sure that an asteroid exists, unless that is empty.
func (r *Registry) CatchUp(ctx context.Context, asteroid string) (Reader, error) {
	return Reader{r}, r.catchUp(ctx, asteroid)
}

// List returns up to limit of the live claims after an id that match a filter.
func (r Reader) List(ctx context.Context, f land.Filter, after land.Position, limit int) (store.Page, error) {
	return r.registry.store.List(ctx, f, after, limit)
}

// ListLongest returns the limit longest of the live claims that match a filter: the earliest first, on a tie.
func (r Reader) ListLongest(ctx context.Context, f land.Filter, limit int) (store.Page, error) {
	return r.registry.store.ListLongest(ctx, f, limit)
}

// View returns the live claims that match a filter as of now, for an export.
func (r Reader) View(f land.Filter) *store.View { return r.registry.store.ViewOf(f) }

// Plots returns the plots of an asteroid, for a map.
func (r Reader) Plots(asteroid string) store.Plots { return r.registry.store.Plots(asteroid) }
