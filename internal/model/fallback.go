package model

import (
	"context"
	"errors"
)

// WithFallback returns a model that asks second when first fails before any of its text was shown.
// A context overflow is left to the caller, which can cut the history.
func WithFallback(first, second Model) Model { return fallback{first, second} }

type fallback struct{ first, second Model }

func (f fallback) Reply(ctx context.Context, request Request, onText func(string)) (Reply, error) {
	reply, err := f.first.Reply(ctx, request, onText)
	failure, failed := errors.AsType[*Error](err)
	if !failed || reply.Text != "" || failure.Code == CodeContextOverflow {
		return reply, err
	}
	reply, err = f.second.Reply(ctx, request, onText)
	if again, failed := errors.AsType[*Error](err); failed {
		return reply, Errorf(again.Code, "the fallback model failed: %s. Before it, the model failed with %v", again.Detail, failure)
	}
	reply.FirstFailure = failure
	return reply, err
}
