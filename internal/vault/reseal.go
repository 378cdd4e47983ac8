package vault

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/store"
)

// Reseal makes the vault's first key the database's only one, in one transaction, and returns
// how many apps' secrets it sealed. A node without that key can open no app afterwards.
func (v *Vault) Reseal(ctx context.Context, db *store.DB) (resealed int, err error) {
	next := v.keys[0]
	err = pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
		q := db.WithTx(tx)
		// This waits for every Seal under way, so the list below misses nothing.
		if err := q.InstallSetKeyCheck(ctx, next.seal(checkOwner, nil)); err != nil {
			return err
		}
		apps, err := q.InstallListSecrets(ctx)
		if err != nil {
			return err
		}
		for _, app := range apps {
			secret, err := v.Open(AppOwner(app.ID), app.Secrets)
			if err != nil {
				return fmt.Errorf("open the keys of app %s: %w", app.ID, err)
			}
			if err := q.InstallSetSecrets(ctx, store.InstallSetSecretsParams{ID: app.ID, Secrets: next.seal(AppOwner(app.ID), secret)}); err != nil {
				return err
			}
		}
		resealed = len(apps)
		return nil
	})
	return resealed, err
}
