package claims

import (
	"context"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

// List returns up to limit of the live claims after an id that match a filter.
func (r Reader) List(ctx context.Context, f land.Filter, after land.Position, limit int) (store.Page, error) {
	return r.registry.store.ListByID(ctx, f, after, limit)
}
