package backend

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/risk"
)

// NewSigningSecret returns a random Standard Webhooks secret.
func NewSigningSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func (call Call) message() *delivery.Message {
	message := &delivery.Message{Type: cmp.Or(call.kind, delivery.TypeCall), ID: call.ID, App: call.App}
	switch message.Type {
	case delivery.TypeTokenRequest:
		message.TokenRequest = &call.tokenRequest
	case delivery.TypeCall, delivery.TypePreview:
		message.Call = &delivery.Call{
			Thread: call.Thread, Action: call.Action, Arguments: call.Arguments, Preview: call.Preview,
			UserToken: call.UserToken, AcceptedAt: call.AcceptedAt.UTC().Truncate(time.Millisecond),
			Confirmation: delivery.Confirmation{Method: cmp.Or(call.Method, risk.Unconfirmed), By: call.By},
		}
	}
	return message
}

func newRequest(ctx context.Context, target Target, call Call) (*http.Request, *onceBody, error) {
	if call.HTTP != nil {
		return newAPIRequest(ctx, target, call)
	}
	message := call.message()
	payload, err := json.Marshal(message)
	if err != nil {
		return nil, nil, fmt.Errorf("encoding the call: %w", err)
	}
	body := &onceBody{content: bytes.NewReader(payload)}
	request, err := signedRequest(ctx, http.MethodPost, target.URL, target, message.WebhookID(), payload, body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return request, body, nil
}

func signedRequest(ctx context.Context, method, url string, target Target, id string, payload []byte, body *onceBody) (*http.Request, error) {
	now := time.Now()
	signatures, err := sign(target.SigningSecrets, id, now, payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = int64(len(payload))
	request.Header.Set("User-Agent", "Sayso")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signatures)
	return request, nil
}

func sign(secrets []string, id string, now time.Time, payload []byte) (string, error) {
	if len(secrets) == 0 {
		return "", errors.New("the app has no signing secret")
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := webhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(id, now, payload)
		}
		if err != nil {
			return "", fmt.Errorf("signing the call: %w", err)
		}
	}
	return strings.Join(signatures, " "), nil
}

// onceBody is a request body that net/http cannot rewind, and so never sends again by itself.
// It also holds the proof that a call never left: that nothing read it.
type onceBody struct {
	content  *bytes.Reader
	first    sync.Once
	withheld bool
}

func (b *onceBody) Read(p []byte) (int, error) {
	b.release()
	if b.withheld {
		return 0, errors.New("the call was withheld")
	}
	return b.content.Read(p)
}

// release gives up the proof, unless the body is withheld already.
func (b *onceBody) release() { b.first.Do(func() {}) }

// withhold reports whether the body is unread, and if so keeps it that way: a transport may
// still be at work after it has returned an error.
func (b *onceBody) withhold() bool {
	b.first.Do(func() { b.withheld = true })
	return b.withheld
}
