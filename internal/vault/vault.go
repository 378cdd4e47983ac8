// Package vault encrypts the secrets that Sayso stores, with the install's secret key.
package vault

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"

	"github.com/sayso-dev/sayso/internal/store"
)

// ErrWrongKey means that the database was set up with another secret key.
var ErrWrongKey = errors.New("the secret key is not the one that this database was set up with; " +
	"set SAYSO_SECRET_KEY to the key that the first node used")

// Vault seals and opens secrets with AES-256-GCM.
type Vault struct{ aead cipher.AEAD }

// Unlock returns the vault of a database. The first key to unlock a database becomes its key.
func Unlock(ctx context.Context, db *store.DB, secretKey string) (*Vault, error) {
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "sayso vault", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	vault := &Vault{aead}
	const owner = "install"
	check, err := db.InstallKeyCheck(ctx, vault.Seal(owner, nil))
	if err != nil {
		return nil, err
	}
	if _, err := vault.Open(owner, check); err != nil {
		return nil, ErrWrongKey
	}
	return vault, nil
}

// Seal encrypts a secret for one owner, so that it cannot be moved to another row.
func (v *Vault) Seal(owner string, secret []byte) []byte {
	return v.aead.Seal(nil, nil, secret, []byte(owner))
}

// Open decrypts what Seal made for the same owner.
func (v *Vault) Open(owner string, sealed []byte) ([]byte, error) {
	return v.aead.Open(nil, nil, sealed, []byte(owner))
}
