// Package saysotest tests an app's actions without a Sayso server or a network. Calls are signed,
// sent and judged by the code that Sayso delivers with, and pass every check of the SDK.
package saysotest

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/backend"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

const appID = "test"

// Status is what Sayso would record of a call.
type Status = backend.Status

// The statuses.
const (
	Succeeded = backend.Succeeded
	Failed    = backend.Failed
	Unknown   = backend.Unknown
)

// Outcome is how a call ended, as the model would hear it.
type Outcome struct {
	Status Status
	// Result is JSON, when the call succeeded.
	Result string
	// Code and Message say why it did not.
	Code, Message string
}

// Backend is an app under test, with keys of its own.
type Backend struct {
	t      testing.TB
	app    *sayso.App
	target backend.Target
}

// New fails the test if sayso.New would refuse the actions. The app logs to the test's output.
func New(t testing.TB, actions ...sayso.Declaration) *Backend {
	t.Helper()
	target := backend.Target{URL: "http://backend.test/", SigningSecrets: []string{backend.NewSigningSecret()}}
	app, err := sayso.New(sayso.Config{
		App: appID, SigningSecrets: target.SigningSecrets, TokenSecrets: []string{rand.Text() + rand.Text()},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}, actions...)
	if err != nil {
		t.Fatal(err)
	}
	return &Backend{t: t, app: app, target: target}
}

// Call delivers a call that the user has confirmed with a tap. args is anything that encodes as a
// JSON object, or nil for no arguments.
func (b *Backend) Call(user sayso.User, action string, args any) Outcome {
	b.t.Helper()
	return b.CallConfirmed(sayso.Tapped, user, action, args)
}

// CallConfirmed is Call with a choice of confirmation.
func (b *Backend) CallConfirmed(method sayso.Method, user sayso.User, action string, args any) Outcome {
	b.t.Helper()
	if args == nil {
		args = struct{}{}
	}
	arguments, err := json.Marshal(args)
	if err != nil {
		b.t.Fatalf("saysotest: encoding the arguments: %v", err)
	}
	token, err := b.app.Token(user)
	if err != nil {
		b.t.Fatalf("saysotest: minting the user's token: %v", err)
	}
	call := backend.Call{
		ID: "call_" + rand.Text(), App: appID, Thread: "test", Action: action,
		Arguments: arguments, UserToken: token, AcceptedAt: time.Now(), Method: method,
	}
	if method != sayso.Unconfirmed {
		call.By = user.Sub
	}
	outcome := backend.Deliver(b.t.Context(), &http.Client{Transport: inProcess{b.app}}, b.target, call)
	return Outcome{Status: outcome.Status, Result: string(outcome.Result), Code: outcome.Code, Message: outcome.Message}
}

type inProcess struct{ handler http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.handler.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}
