// Package carried tracks the sensitive values that have left their thread in a carrier: a memory, a routine, a grant, or an
// open card, which the brief quotes. A carrier can carry a value into any other thread of its user's, and into the
// lists that the people who run the app see. Postgres deletes a carrier's values with it.
package carried

import (
	"context"

	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/store"
)

// maxBytes bounds how much of one user's values is read, so that nobody can make their own turns costly to a node.
const maxBytes = 2 << 20

// User is whose carriers they are.
type User struct{ App, Org, Sub string }

// Read returns the step that reads the values which a user's carriers hold, and the user's memories, each of which is sensitive as a whole.
func Read(ctx context.Context, user User, values, memories *mask.Values) store.Step {
	return func(q *store.Queries) error {
		rows, err := q.CarriedList(ctx, store.CarriedListParams{AppID: user.App, Org: user.Org, Sub: user.Sub, MostBytes: maxBytes})
		*values, *memories = nil, nil
		for _, row := range rows {
			if row.IsMemory {
				*memories = append(*memories, string(row.Value))
			} else {
				*values = append(*values, string(row.Value))
			}
		}
		return err
	}
}

// Masker returns the masker of all that Read gives.
func Masker(ctx context.Context, db *store.DB, user User) (*mask.Masker, error) {
	var values, memories mask.Values
	err := Read(ctx, user, &values, &memories)(db.Queries)
	return append(values, memories...).Masker(), err
}

// Add returns the step that notes values which a carrier holds. It does nothing if the carrier is gone.
func Add(ctx context.Context, user User, carrier string, values mask.Values) store.Step {
	params := store.CarriedAddParams{AppID: user.App, Org: user.Org, Sub: user.Sub, Carrier: carrier}
	for _, value := range values {
		params.Held = append(params.Held, []byte(value))
	}
	return store.Exec(ctx, (*store.Queries).CarriedAdd, params)
}

// Search looks in a user's stored carriers for values that have only now turned out to be sensitive, and returns the steps that note them.
func Search(ctx context.Context, db *store.DB, user User, values mask.Values) (steps []store.Step, err error) {
	carriers, err := db.CarriedListCarriers(ctx, store.CarriedListCarriersParams{AppID: user.App, Org: user.Org, Sub: user.Sub})
	masker := values.Masker()
	for _, carrier := range carriers {
		if found := masker.Found(carrier.Text); len(found) > 0 {
			steps = append(steps, Add(ctx, user, carrier.ID, found))
		}
	}
	return steps, err
}
