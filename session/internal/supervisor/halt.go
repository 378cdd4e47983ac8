package supervisor

import (
	"cmp"
	"errors"
	"strings"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/sentence"
)

// ErrStopped halts a run because its person asked. Any other cause is a *Failure.
var ErrStopped = errors.New("stopped")

// Failure is a cause for halting a run that the person is told about.
type Failure struct {
	Code string
	// Says and then Text make up what the person is told. Either may be empty.
	Says sentence.Key
	Text string
	// Kind is fault.Unavailable unless it is set.
	Kind fault.Kind
}

// The failures that come from outside a run.
var (
	ErrTimedOut     = &Failure{Code: "run_timed_out", Says: sentence.Interrupted}
	ErrShuttingDown = &Failure{Code: "shutting_down", Says: sentence.Interrupted}
	ErrLost         = &Failure{Code: "run_lost", Says: sentence.Interrupted}
)

// Paused is the failure of a run whose app is paused, with the message of whoever paused it.
func Paused(message string) *Failure {
	return &Failure{Code: "app_paused", Says: sentence.Paused, Text: message}
}

func (f *Failure) Error() string { return f.Code }

// In is the failure as a person with this locale is told it.
func (f *Failure) In(locale string) *fault.Error {
	return &fault.Error{Kind: cmp.Or(f.Kind, fault.Unavailable), Code: f.Code, Detail: strings.TrimSpace(f.Says.In(locale) + " " + f.Text)}
}
