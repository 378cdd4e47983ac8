package backend

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/go-json-experiment/json"
)

const tokenMessage = "token.request"

// TokenRequest asks a backend for a fresh token of the user whose routine is due.
type TokenRequest struct {
	Sub     string `json:"sub"`
	Org     string `json:"org,omitempty"`
	Routine string `json:"routine"`
}

// RequestToken returns the token, or none and whether the backend has refused, as opposed to failed.
func RequestToken(ctx context.Context, client *http.Client, target Target, app string, request TokenRequest) (token string, refused bool) {
	outcome := Deliver(ctx, client, target, Call{kind: tokenMessage, ID: "token_" + rand.Text(), App: app, Idempotent: true, tokenRequest: request})
	var answer struct {
		Token string `json:"token"`
	}
	if outcome.Status == Succeeded && json.Unmarshal(outcome.Result, &answer) == nil && answer.Token != "" {
		return answer.Token, false
	}
	return "", !outcome.Trouble()
}
