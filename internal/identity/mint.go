package identity

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"

	"github.com/sayso-dev/sayso/risk"
)

// DefaultLifetime is how long a minted token lives when its user has no ExpiresAt.
const DefaultLifetime = 15 * time.Minute

// Mint signs an HS256 token for a user of the app.
func Mint(secret, app string, user User, now time.Time) (string, error) {
	minter, err := NewSecretMinter(secret, "", app)
	if err != nil {
		return "", err
	}
	return minter.Mint(user, now)
}

// Minter signs tokens with one key.
type Minter struct {
	algorithm        jwa.SignatureAlgorithm
	key              any
	issuer, audience string
}

// NewSecretMinter returns a Minter of HS256 tokens. The issuer may be empty.
func NewSecretMinter(secret, issuer, audience string) (*Minter, error) {
	if err := checkSecret(secret); err != nil {
		return nil, err
	}
	return &Minter{algorithm: jwa.HS256(), key: []byte(secret), issuer: issuer, audience: audience}, nil
}

// NewKeyMinter returns a Minter that signs with a private key, under the usual algorithm for its kind.
func NewKeyMinter(privateKeyPEM, issuer, audience string) (*Minter, error) {
	var material any
	parsed, err := jwk.ParseKey([]byte(privateKeyPEM), jwk.WithPEM(true))
	if err == nil {
		err = jwk.Export(parsed, &material)
	}
	private, ok := material.(crypto.Signer)
	if err != nil || !ok {
		return nil, errors.New("the private key cannot be read: give an unencrypted PRIVATE KEY in PEM, for " + supportedKeys)
	}
	algorithms := algorithmsFor(private.Public())
	if len(algorithms) == 0 {
		return nil, errUnsupportedKey
	}
	return &Minter{algorithm: algorithms[0], key: private, issuer: issuer, audience: audience}, nil
}

// Mint signs a token that expires at user.ExpiresAt, or else DefaultLifetime after now.
func (m *Minter) Mint(user User, now time.Time) (string, error) {
	if err := cmp.Or(user.checkIDs(), user.checkLists()); err != nil {
		return "", err
	}
	payload, err := json.Marshal(struct {
		Sub         string         `json:"sub"`
		Org         string         `json:"org,omitempty"`
		Name        string         `json:"name,omitempty"`
		Permissions []string       `json:"permissions,omitempty"`
		Context     jsontext.Value `json:"context,omitzero"`
		Level       *risk.Level    `json:"level,omitzero"`
		Roles       []string       `json:"roles,omitempty"`
		Shared      []string       `json:"sharedThreads,omitempty"`
		Issuer      string         `json:"iss,omitempty"`
		Audience    string         `json:"aud"`
		IssuedAt    int64          `json:"iat"`
		Expiry      int64          `json:"exp"`
	}{
		user.Sub, user.Org, user.Name, user.Permissions, user.Context, user.Level, user.Roles, user.SharedThreads,
		m.issuer, m.audience, now.Unix(), cmp.Or(user.ExpiresAt, now.Add(DefaultLifetime)).Unix(),
	})
	if err != nil {
		return "", fmt.Errorf("the user's context must be JSON, and their other fields UTF-8: %w", err)
	}
	token, err := jws.Sign(payload, jws.WithKey(m.algorithm, m.key))
	if err != nil {
		return "", fmt.Errorf("signing the token: %w", err)
	}
	if err := checkSize(len(token)); err != nil {
		return "", err
	}
	return string(token), nil
}
