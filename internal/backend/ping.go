package backend

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/sayso-dev/sayso/internal/delivery"
)

const pingTimeout = 10 * time.Second

// Ping asks a backend whether it would accept this app's calls, and runs no action. The outcome is
// Succeeded or Failed, and its Message tells the app's operator what is right, or what to mend.
// It makes one attempt, of 10 s at most.
func Ping(ctx context.Context, client *http.Client, target Target, app string) Outcome {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	outcome := Deliver(ctx, client, target, Call{kind: delivery.TypePing, ID: "ping_" + rand.Text(), App: app})
	switch {
	case outcome.Status == Succeeded:
		outcome.Message = "The backend answered, and accepts this app's signature."
		return outcome
	case target.URL == "":
		outcome.Message = "This app has no backend URL. Set it to where your Sayso handler is mounted."
	case outcome.HTTPStatus == 0:
		outcome.Code, outcome.Message = explainSilence(outcome)
	default:
		outcome.Code, outcome.Message = explainAnswer(outcome, app)
	}
	outcome.Status = Failed
	return outcome
}

func explainSilence(o Outcome) (code, message string) {
	switch {
	case o.blocked:
		return "backend_blocked", "The backend's address is not public, so Sayso did not connect. To permit it, start Sayso with its range in --allow-private."
	case o.Code == codeUnreachable:
		return o.Code, "The backend could not be reached. Check that it is running, and the URL's host, port and certificate."
	case o.Status == Unknown:
		return "backend_silent", "The backend took the request, but gave no answer. Check its log, and any proxy before it."
	}
	return o.Code, "The request could not be sent: " + o.Cause + "."
}

func explainAnswer(o Outcome, app string) (code, message string) {
	reached := fmt.Sprintf("The URL answered %d", o.HTTPStatus)
	switch {
	case o.Code == "bad_signature":
		return o.Code, "The backend refused the signature. Give it this app's signing secret as SAYSO_SIGNING_SECRET, and let nothing parse or change the body before the handler."
	case o.Code == "stale_call":
		return o.Code, "The backend found the request too old or too new. Its clock and Sayso's must agree to within 5 minutes."
	case o.Code == "wrong_app":
		return o.Code, fmt.Sprintf("The backend accepts the signature, but serves another app. Set its SAYSO_APP to %q.", app)
	case o.HTTPStatus/100 == 3:
		message = reached + ", a redirect, which Sayso does not follow. Use the final URL, and mount the handler outside your sign-in."
	case o.HTTPStatus/100 == 5:
		return "backend_error", reached + ", an error. Check the log of the backend, and of any proxy before it."
	case o.explained:
		message = fmt.Sprintf("%s, saying %q. A Sayso handler answers a signed ping with 200 and a result.", reached, o.Message)
	default:
		message = reached + ", but not as a Sayso handler does. Check its path, and that the handler is outside your session and CSRF middleware."
	}
	return "not_a_handler", message
}
