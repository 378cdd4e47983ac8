package session

import (
	"cmp"
	"errors"
	"strings"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
)

// errStopped halts a run because its person asked. Any other cause is a failure that they are told of.
var errStopped = errors.New("stopped")

// haltError ends a run early.
type haltError struct {
	code string
	says sentence
	// kind is Unavailable unless set.
	kind fault.Kind
	// text follows the sentence, if there is any.
	text string
}

var (
	errTimedOut     = &haltError{code: "run_timed_out", says: sayInterrupted}
	errShuttingDown = &haltError{code: "shutting_down", says: sayInterrupted}
	errRunLost      = &haltError{code: "run_lost", says: sayInterrupted}
)

func errPaused(pause *apps.Pause) *haltError {
	return &haltError{code: "app_paused", says: sayPaused, text: pause.Message}
}

func (h *haltError) Error() string { return h.code }

// in is the failure as a person with this locale is told it.
func (h *haltError) in(locale string) *fault.Error {
	return &fault.Error{Kind: cmp.Or(h.kind, fault.Unavailable), Code: h.code, Detail: strings.TrimSpace(h.says.in(locale) + " " + h.text)}
}

// paused is nil unless the caller's app is paused. A trial goes on, so that a fix can be tried before resuming.
func (c Caller) paused() *haltError {
	if c.App.Paused == nil || c.trial() {
		return nil
	}
	return errPaused(c.App.Paused)
}

// PauseNotice is what a person with this locale is told while the app is paused. At other times it is empty.
func (c Caller) PauseNotice(locale string) string {
	if paused := c.paused(); paused != nil {
		return paused.in(locale).Detail
	}
	return ""
}
