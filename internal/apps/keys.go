package apps

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/store"
)

// Credentials are what an app's backend needs. They are shown once.
type Credentials struct {
	ID            string `json:"id"`
	TokenSecret   string `json:"tokenSecret" doc:"Signs user tokens (HS256)."`
	SigningSecret string `json:"signingSecret" doc:"Verifies calls from Sayso."`
	PublishKey    string `json:"publishKey" doc:"Publishes the registry, and nothing else."`
}

// Keys are what Sayso keeps of the credentials, sealed in the vault.
type Keys struct {
	TokenSecret    string `json:"tokenSecret"`
	SigningSecret  string `json:"signingSecret"`
	PublishKeyHash []byte `json:"publishKeyHash"`
}

func newCredentials(id string) (Credentials, Keys) {
	credentials := Credentials{
		ID:            id,
		TokenSecret:   "sayso_ts_" + rand.Text() + rand.Text(),
		SigningSecret: backend.NewSigningSecret(),
		PublishKey:    "sayso_pk_" + rand.Text() + rand.Text(),
	}
	hash := sha256.Sum256([]byte(credentials.PublishKey))
	return credentials, Keys{TokenSecret: credentials.TokenSecret, SigningSecret: credentials.SigningSecret, PublishKeyHash: hash[:]}
}

// HasPublishKey reports whether key is this app's publish key.
func (a *App) HasPublishKey(key string) bool {
	hash := sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(hash[:], a.keys.PublishKeyHash) == 1
}

// TokenSecret is the secret that signs the app's HS256 user tokens.
func (a *App) TokenSecret() string { return a.keys.TokenSecret }

func (s *Service) sealKeys(id string, keys Keys) []byte {
	return s.vault.Seal("app/"+id, store.Document(keys))
}

func (s *Service) openKeys(id string, sealed []byte) (keys Keys, err error) {
	document, err := s.vault.Open("app/"+id, sealed)
	if err == nil {
		err = json.Unmarshal(document, &keys)
	}
	return keys, err
}

func (s *Service) verifier(app *App) (*identity.Verifier, error) {
	return identity.NewVerifier(app.ID, identity.Keys{
		Secrets:      []string{app.keys.TokenSecret},
		PublicKeyPEM: app.PublicKey,
		JWKSURL:      app.JWKSURL,
		Issuer:       app.Issuer,
		Audience:     app.Audience,
	}, s.client)
}
