package sayso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sayso-dev/sayso/internal/identity"
)

var errCannotMint = errors.New("sayso: this app has only a public key: set Config.PrivateKeyPEM, or use your identity provider's tokens")

// Token mints a token for a signed-in user. It lives until user.ExpiresAt, or else for 15 minutes.
func (a *App) Token(user User) (string, error) {
	if a.minter == nil {
		return "", errCannotMint
	}
	if level := *cmp.Or(user.Level, new(LevelNone)); level < LevelNone || level > LevelSelf {
		return "", fmt.Errorf("sayso: the user's level is %d, but must be from 0 to 100", level)
	}
	return a.minter.Mint(user, time.Now())
}

// TokenHandler serves the widget's token URL, answering {"token": "..."}. signedIn finds the user
// from the app's own session, and returns nil when nobody is signed in, which gives a 401.
// TokenHandler panics if signedIn is nil or the app has no key to mint with.
func (a *App) TokenHandler(signedIn func(*http.Request) (*User, error)) http.Handler {
	if signedIn == nil {
		panic("sayso: TokenHandler needs a function that finds the signed-in user")
	}
	if a.minter == nil {
		panic(errCannotMint)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := a.tokenAnswer(signedIn(r))
		if err != nil {
			a.config.Logger.Error("sayso: could not mint a user token", "error", err)
			answer = errorAnswer(http.StatusInternalServerError, "internal_error", "No token could be made. The backend's log has the cause.")
		}
		answer.write(w)
	})
}

func (a *App) tokenAnswer(user *User, err error) (Answer, error) {
	if err != nil {
		return Answer{}, err
	}
	if user == nil {
		return errorAnswer(http.StatusUnauthorized, "signed_out", "Sign in first."), nil
	}
	token, err := a.Token(*user)
	if err != nil {
		return Answer{}, err
	}
	body, err := encode(map[string]any{"token": token})
	return Answer{Status: http.StatusOK, Body: body}, err
}

// newMinter returns nil when the app only verifies tokens. It relies on NewVerifier to have checked the other keys.
func newMinter(config Config, verifier *Verifier) (*identity.Minter, error) {
	switch {
	case config.PrivateKeyPEM == "" && config.asymmetric(), config.Claims != Claims{}:
		return nil, nil
	case config.PrivateKeyPEM == "":
		return identity.NewSecretMinter(config.TokenSecrets[0], config.Issuer, cmp.Or(config.Audience, config.App))
	case config.PublicKeyPEM == "":
		return nil, errors.New("sayso: Config.PrivateKeyPEM needs Config.PublicKeyPEM: get it with `openssl pkey -pubout`")
	}
	minter, err := identity.NewKeyMinter(config.PrivateKeyPEM, config.Issuer, config.Audience)
	if err != nil {
		return nil, fmt.Errorf("sayso: Config.PrivateKeyPEM: %w", err)
	}
	probe, err := minter.Mint(User{Sub: "probe"}, time.Now())
	if err == nil {
		_, err = verifier.tokens.Verify(context.Background(), probe, time.Now())
	}
	if err != nil {
		return nil, errors.New("sayso: Config.PublicKeyPEM does not hold the public half of Config.PrivateKeyPEM: get it with `openssl pkey -pubout`")
	}
	return minter, nil
}
