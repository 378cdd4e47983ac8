// Package simulated stands in for the app's executors in a trial, so that nothing reaches its backend or a page.
package simulated

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/jsondepth"
	"github.com/sayso-dev/sayso/registry"
)

var noData = jsontext.Value(`{"simulated":true,"note":"This is a trial. The action was not really run, so there is no data."}`)

// Executor answers each call with a result that was given in advance.
type Executor struct {
	executor.NoPreview
	// Results are by action. Any other action returns a note that it was simulated.
	Results map[string]jsontext.Value
}

// Runs is true for every action.
func (Executor) Runs(*registry.Entry) bool { return true }

// Execute returns the action's result.
func (e Executor) Execute(_ context.Context, call executor.Call) executor.Outcome {
	if result, given := e.Results[call.Action.Name]; given {
		return executor.Success(jsondepth.Flatten(result))
	}
	return executor.Success(noData)
}

// Instant marks the executor as an [executor.Instant].
func (Executor) Instant() {}
