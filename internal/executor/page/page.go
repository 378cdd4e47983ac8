// Package page executes client actions, by releasing their calls to the person's page.
package page

import (
	"context"

	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/registry"
)

// Executor takes the actions whose kind is client.
type Executor struct{ executor.NoPreview }

// Runs reports whether the action is a client action.
func (Executor) Runs(action *registry.Entry) bool { return action.Kind == registry.Client }

// Execute releases the call.
func (Executor) Execute(context.Context, executor.Call) executor.Outcome {
	return executor.Outcome{Status: executor.Released}
}

// Instant marks the executor as an [executor.Instant].
func (Executor) Instant() {}
