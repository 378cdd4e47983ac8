// Package httpapi executes calls as requests to an app's existing HTTP API.
package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/registry"
)

// Executor takes the actions that are published with an http key.
type Executor struct {
	executor.NoPreview
	// Client must refuse private addresses, since the API's URL is an app's setting.
	Client *http.Client
	Now    func() time.Time
}

// Runs reports whether the action describes an HTTP request.
func (Executor) Runs(action *registry.Entry) bool { return action.HTTP != nil }

// Execute sends the request. Stopping the run does not cut that short, since the outcome must be known and recorded.
func (e Executor) Execute(ctx context.Context, call executor.Call) executor.Outcome {
	return executor.Delivered(Deliver(context.WithoutCancel(ctx), e.Client, call.App.Backend(e.Now()), Call{
		ID: call.ID, App: call.App.ID, HTTP: call.Action.HTTP, Arguments: call.Arguments, Idempotent: call.Action.Idempotent, UserToken: call.UserToken,
	}))
}
