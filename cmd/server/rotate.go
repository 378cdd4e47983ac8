package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
)

type rotateKeyCommand struct{ databaseFlags }

func (c *rotateKeyCommand) Run(ctx context.Context) error {
	if err := c.requireInstall(); err != nil {
		return err
	}
	ownKey := c.DatabaseURL == "" && c.SecretKey == ""
	hasBothKeys := len(c.SecretKey) >= minKeyLength && c.PreviousSecretKey != "" && c.PreviousSecretKey != c.SecretKey
	if !ownKey && !hasBothKeys {
		return fmt.Errorf("set SAYSO_SECRET_KEY to a new key of %d characters or more and SAYSO_PREVIOUS_SECRET_KEY to the old one, "+
			"restart every node with both, and then run this with both", minKeyLength)
	}
	return c.withDatabase(ctx, func(url string) error {
		db, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		defer db.Close()
		if ownKey {
			return c.rotateOwnKey(ctx, db)
		}
		return reseal(ctx, db, c.SecretKey, c.PreviousSecretKey, "Nodes no longer need SAYSO_PREVIOUS_SECRET_KEY; backups made before now do.")
	})
}

// rotateOwnKey rotates the key that Sayso keeps in keysFile. It writes the new key beside the old one before it
// changes the database, so that after a crash at any point one of the two still opens it.
func (c *rotateKeyCommand) rotateOwnKey(ctx context.Context, db *store.DB) error {
	dir, err := c.dir()
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "keys.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	var keys installKeys
	if err := c.read(keysFile, &keys); err != nil {
		return err
	} else if keys.SecretKey == "" {
		return errors.New("this data folder keeps no secret key; set SAYSO_SECRET_KEY to the new one and SAYSO_PREVIOUS_SECRET_KEY to the old one")
	}
	check, err := db.SecretGetLocked(ctx, seal.KeyCheckName)
	if err != nil {
		return err
	}
	if !seal.Matches(check, keys.SecretKey) {
		// The database still uses the previous key: either a rotation was interrupted, or an older backup was restored.
		return reseal(ctx, db, keys.SecretKey, keys.PreviousSecretKey, "It is the one that "+keysFile+" already had: run this again for a fresh one.")
	}
	keys.SecretKey, keys.PreviousSecretKey = newSecretKey(), keys.SecretKey
	if err := c.write(keysFile, keys); err != nil {
		return err
	}
	return reseal(ctx, db, keys.SecretKey, keys.PreviousSecretKey,
		"Copy "+filepath.Join(dir, keysFile)+" to where you keep it. Until the next rotation it also has the old key, for older backups.")
}

func reseal(ctx context.Context, db *store.DB, secretKey, previous, next string) error {
	keyring, err := seal.Unlock(ctx, db, secretKey, previous)
	if err != nil {
		return err
	}
	resealed, err := keyring.Rotate(ctx, db)
	if err == nil {
		fmt.Printf("The new key is in force. Secrets resealed: %d. %s\n", resealed, next)
	}
	return err
}
