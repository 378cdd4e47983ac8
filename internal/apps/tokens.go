package apps

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/identity"
)

// TokenKeys name an asymmetric key for user tokens, in place of the app's token secret, and say where its claims are.
type TokenKeys struct {
	PublicKey string `json:"publicKey,omitempty" doc:"A public key in PEM."`
	JWKSURL   string `json:"jwksUrl,omitempty"`
	Issuer    string `json:"issuer,omitempty"`
	Audience  string `json:"audience,omitempty"`
	identity.Mapping
}

// verifiers holds one for the time in which a replaced token secret still works, and one for after.
type verifiers struct{ duringOverlap, after *identity.Verifier }

// Verify checks a user token as of now. Its error is an *identity.Refusal.
func (a *App) Verify(ctx context.Context, token string, now time.Time) (*identity.User, error) {
	if now.Before(a.secrets.Keys[TokenSecret].OverlapUntil) {
		return a.verifiers.duringOverlap.Verify(ctx, token, now)
	}
	return a.verifiers.after.Verify(ctx, token, now)
}

func (s *Service) newVerifiers(app *App) (made verifiers, err error) {
	secret := app.secrets.Keys[TokenSecret]
	keys := identity.Keys{
		Secrets: secret.valid(time.Time{}), PublicKeyPEM: app.PublicKey, JWKSURL: app.JWKSURL, Issuer: app.Issuer, Audience: app.Audience, Mapping: app.Mapping,
	}
	if made.duringOverlap, err = identity.NewVerifier(app.ID, keys, s.Client); err != nil {
		return made, err
	}
	keys.Secrets = []string{secret.Current}
	made.after, err = identity.NewVerifier(app.ID, keys, s.Client)
	return made, err
}
