package seal

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/store"
)

// rotationPage is how many secrets a rotation holds in memory at once.
const rotationPage = 500

// Rotate seals every secret again with the keyring's first key, in one transaction, and returns how
// many there were. Afterwards a node that lacks that key can open none of them.
func (k *Keyring) Rotate(ctx context.Context, db *store.DB) (resealed int, err error) {
	newKey := k.keys[0]
	err = pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
		q := db.WithTx(tx)
		// Changing the key check waits for every Put under way and blocks new ones, so the pages below miss nothing.
		check := store.SecretUpdateManyParams{Names: []string{KeyCheckName}, Sealed: [][]byte{newKey.seal(KeyCheckName, nil)}}
		if err := q.SecretUpdateMany(ctx, check); err != nil {
			return err
		}
		for after := ""; ; {
			page, err := q.SecretListPage(ctx, store.SecretListPageParams{After: after, Excluding: KeyCheckName, Most: rotationPage})
			if err != nil || len(page) == 0 {
				return err
			}
			if err := k.reseal(ctx, q, page, newKey); err != nil {
				return err
			}
			resealed, after = resealed+len(page), page[len(page)-1].Name
		}
	})
	return resealed, err
}

func (k *Keyring) reseal(ctx context.Context, q *store.Queries, page []store.SecretListPageRow, newKey key) error {
	var update store.SecretUpdateManyParams
	for _, row := range page {
		secret, err := k.Open(row.Name, row.Sealed)
		if err != nil {
			return fmt.Errorf("open the secret %s: %w", row.Name, err)
		}
		update.Names, update.Sealed = append(update.Names, row.Name), append(update.Sealed, newKey.seal(row.Name, secret))
	}
	return q.SecretUpdateMany(ctx, update)
}
