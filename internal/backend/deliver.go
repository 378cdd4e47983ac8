// Package backend delivers calls to an app's backend, and says what is known of their outcome.
package backend

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/outbound"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const attemptTimeout = 30 * time.Second

// retryPauses come before each further attempt at an idempotent call.
var retryPauses = []time.Duration{250 * time.Millisecond, time.Second}

// Target is an app's backend.
type Target struct {
	URL string
	// APIURL is the base of the app's existing API, for calls that have HTTP.
	APIURL string
	// SigningSecrets each sign the request. There are several while one is being rotated.
	SigningSecrets []string
}

// Call is a call that has passed the gate.
type Call struct {
	ID, App, Thread, Action string
	Arguments               jsontext.Value
	UserToken               string
	// AcceptedAt is when UserToken was verified.
	AcceptedAt time.Time
	// Method is how the call was confirmed, and By is the sub of the user who did it.
	Method risk.Method
	By     string
	// Idempotent allows further attempts under the same id.
	Idempotent bool
	// Preview is what the backend said that the call would do, if it was asked.
	Preview jsontext.Value
	// HTTP makes the call a request to the app's API.
	HTTP *registry.HTTP

	// kind is empty for the call itself.
	kind         delivery.Type
	tokenRequest delivery.TokenRequest
}

// Deliver sends a call and returns its outcome. Each attempt has 30 s; an idempotent call gets up
// to three, and any other exactly one. Cancelling ctx abandons the attempt under way.
func Deliver(ctx context.Context, client *http.Client, target Target, call Call) Outcome {
	if call.HTTP != nil && target.APIURL == "" {
		return failed("api_not_configured",
			"This app has no API URL, so nothing was done. Its operator must set apiUrl on the app.",
			"no API URL: set apiUrl with PATCH /v1/apps/"+call.App)
	}
	if call.HTTP == nil && target.URL == "" {
		return failed("backend_not_configured",
			"This app has no backend URL, so nothing was done. Its operator must set backendUrl on the app.",
			"no backend URL: set backendUrl with PATCH /v1/apps/"+call.App)
	}
	started := time.Now()
	outcome, attempts := attempt(ctx, client, target, call), 1
	for _, pause := range retryPauses {
		if !call.Idempotent || !outcome.worthRetrying() || !wait(ctx, pause) {
			break
		}
		outcome = outcome.followedBy(attempt(ctx, client, target, call))
		attempts++
	}
	outcome.Attempts, outcome.Took = attempts, time.Since(started)
	outcome.Cause = plainText(outcome.Cause, call.UserToken)
	return outcome
}

func attempt(ctx context.Context, client *http.Client, target Target, call Call) Outcome {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, body, err := newRequest(ctx, target, call)
	if err != nil {
		return failed("call_not_sent", "The call could not be sent, so nothing was done.", causeOf(err))
	}

	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		if body.withhold() {
			outcome := failed(codeUnreachable, "The app's backend could not be reached, so nothing was done.", causeOf(err))
			outcome.blocked = errors.Is(err, outbound.ErrBlocked)
			return outcome
		}
		return unknown(causeOf(err))
	}
	defer func() { _ = response.Body.Close() }()

	outcome := readAnswer(response.StatusCode, io.LimitReader(response.Body, maxAnswerBytes+1), call)
	outcome.HTTPStatus = response.StatusCode
	return outcome
}

// causeOf leaves out the URL, whose query may hold a secret.
func causeOf(err error) string {
	if urlError, ok := errors.AsType[*url.Error](err); ok {
		err = urlError.Err
	}
	return err.Error()
}

func wait(ctx context.Context, pause time.Duration) (finished bool) {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
