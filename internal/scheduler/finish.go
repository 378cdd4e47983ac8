package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/session"
)

// turnTime keeps other nodes from a routine whose turn is under way. It is longer than a run may last, so another
// node takes over only if this one has died.
const turnTime = 8 * time.Minute

// mayPass lists the failures of a turn that can go away by themselves, or that an operator can mend within the hour.
var mayPass = []string{
	model.CodeUnreachable, model.CodeTimeout, model.CodeRateLimited, model.CodeFailed, model.CodeInterrupted, model.CodeBadReply,
	model.CodeRefusedKey, model.CodeOutOfQuota, model.CodeNotFound, model.CodeBadRequest,
	"app_paused", "budget_spent", "shutting_down", "run_lapsed",
}

// startedTurn is a routine's turn, once its thread has it.
type startedTurn struct {
	caller session.Caller
	stream *session.Stream
}

// finish waits for a routine's turn and records how it went. Until then the routine stays due, so a run is never
// announced before it has a result, and the death of this node loses none.
func (s *Scheduler) finish(ctx context.Context, routine routines.Routine, run routines.Run, started *startedTurn) error {
	if err := routines.Hold(ctx, s.DB, routine, turnTime); err != nil {
		return err
	}
	if _, err := started.stream.Wait(ctx); err != nil {
		return err
	}
	ending, err := s.Sessions.Ending(ctx, started.caller, run.Thread)
	switch {
	case err != nil:
		return err
	case ending.Busy:
		// The run could not save its end. Its lease will have lapsed by the next try, which closes it.
		return routines.Postpone(ctx, s.DB, routine)
	case ending.OnlyRead && slices.Contains(mayPass, ending.Failure) && s.mayRetry(routine):
		// With its thread gone, the next start is no repeat.
		if err := s.DB.ThreadDelete(ctx, started.caller.ThreadID(run.Thread)); err != nil {
			return err
		}
		return routines.Postpone(ctx, s.DB, routine)
	default:
		run.Failure = ending.Failure
		return routines.Advance(ctx, s.DB, routine, run, s.Now())
	}
}

func (s *Scheduler) mayRetry(routine routines.Routine) bool {
	return s.Now().Sub(routine.NextAt) < retryWindow
}
