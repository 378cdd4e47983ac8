// Package vault encrypts the secrets that Sayso stores, with the install's secret key.
//
// A node may know several keys, and opens with any. It seals with the one that opens the
// database's check, so a new key is used only once Reseal has made it every node's.
package vault

import (
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/store"
)

// checkOwner owns the empty secret by which a database's key is known.
const checkOwner = "install"

// ErrWrongKey means that the database is sealed with another secret key.
var ErrWrongKey = errors.New("the secret key is not the one that this database was set up with, or last rotated to; " +
	"set SAYSO_SECRET_KEY to that key, or SAYSO_PREVIOUS_SECRET_KEY during a rotation")

// Vault seals and opens secrets with AES-256-GCM.
type Vault struct {
	// Reread, if set, gives further keys to try when none fits. Set it before the vault is used.
	Reread func() []string

	keys []key
}

// Unlock returns the vault of a database that one of the keys opens. A new database takes the first.
func Unlock(ctx context.Context, db *store.DB, secretKey string, previous ...string) (*Vault, error) {
	vault := &Vault{keys: derive(append([]string{secretKey}, previous...))}
	check, err := db.InstallKeyCheck(ctx, vault.keys[0].seal(checkOwner, nil))
	if err != nil {
		return nil, err
	}
	if _, err := vault.Open(checkOwner, check); err != nil {
		return nil, err
	}
	return vault, nil
}

// Fits reports whether one of the keys opens a database that has this check.
func Fits(check []byte, secretKeys ...string) bool {
	_, _, err := openWithAny(derive(secretKeys), checkOwner, check)
	return err == nil
}

// AppOwner is the owner of an app's secrets.
func AppOwner(id string) string { return "app/" + id }

// Seal encrypts a secret for one owner, so that it cannot be moved to another row.
// Store the result in q's transaction, which holds a rotation off until it ends.
func (v *Vault) Seal(ctx context.Context, q *store.Queries, owner string, secret []byte) ([]byte, error) {
	check, err := q.InstallHoldKey(ctx)
	if err != nil {
		return nil, err
	}
	current, _, err := v.open(checkOwner, check)
	if err != nil {
		return nil, err
	}
	return current.seal(owner, secret), nil
}

// Open decrypts what Seal made for the same owner.
func (v *Vault) Open(owner string, sealed []byte) ([]byte, error) {
	_, secret, err := v.open(owner, sealed)
	return secret, err
}

func (v *Vault) open(owner string, sealed []byte) (key, []byte, error) {
	fitting, secret, err := openWithAny(v.keys, owner, sealed)
	if err != nil && v.Reread != nil {
		return openWithAny(derive(v.Reread()), owner, sealed)
	}
	return fitting, secret, err
}
