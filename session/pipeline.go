package session

import (
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// ErrAppChanged means that Caller.App is out of date and nothing was done.
// Get the app again, verify the token again, and repeat the request.
var ErrAppChanged = errors.New("the app has changed")

// errThreadMoved means that another write, or a stop, came between reading a thread and saving it.
var errThreadMoved = errors.New("the thread has changed")

const reconnectPause = 100 * time.Millisecond

// pipeline runs an app's steps in one round trip, and again until ctx ends while Postgres cannot be
// reached. A commit may have gone through unanswered, so the steps must bear repeating.
func (s *Service) pipeline(ctx context.Context, app string, steps []store.Step) error {
	queries := s.shareOf(app).queries
	select {
	case queries <- struct{}{}:
		defer func() { <-queries }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := s.config.DB.Pipeline(ctx, steps...)
	for store.Passing(err) && ctx.Err() == nil {
		time.Sleep(reconnectPause)
		err = s.config.DB.Pipeline(ctx, steps...)
	}
	switch store.Unmet(err) {
	case "app_changed":
		return ErrAppChanged
	case "thread_moved":
		return errThreadMoved
	case "routine_gone":
		return errRoutineGone
	case "brief_not_due":
		return errBriefNotDue
	case "grant_gone":
		return errGrantGone
	case "over_budget":
		return errOverBudget
	case "rate_limited":
		return fault.New(fault.RateLimited, "rate_limited", "You can send %d messages a minute. Wait a moment and try again.", s.config.TurnsPerMinute)
	default:
		return err
	}
}

// queryContext outlives the request: a write that is cut off might have taken a lease that nobody then holds.
func queryContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), queryTimeLimit)
}
