package session

import (
	"context"
	"errors"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/panics"
	"github.com/sayso-dev/sayso/internal/routines"
)

const (
	routineInterval = 5 * time.Second
	// routinesAtOnce keeps a minute in which many are due from flooding the model and the backends.
	routinesAtOnce = 128
	// routinePatience is how long after its time a routine is tried again while its backend or this install has trouble.
	routinePatience = time.Hour
)

var errRoutineGone = &haltError{code: "routine_ended", says: sayRoutineEnded}

// KeepRoutines starts routines as they fall due, until the node drains.
func (s *Service) KeepRoutines() {
	s.running.Go(func() {
		for {
			select {
			case <-s.draining:
				return
			case <-time.After(routineInterval):
			}
			if err := panics.Catch(func() error { return s.RunDueRoutines(context.Background()) }); err != nil {
				s.config.Log.Error("routines could not be started", "error", err)
			}
		}
	})
}

// RunDueRoutines returns when those that are due have run. Any number of nodes may call it at once.
func (s *Service) RunDueRoutines(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(routinesAtOnce)
	for !s.isDraining() {
		due, err := routines.ClaimDue(ctx, s.config.DB, s.config.Now(), routinesAtOnce/4)
		if err != nil || len(due) == 0 {
			return errors.Join(err, group.Wait())
		}
		for _, routine := range due {
			group.Go(func() error { return panics.Catch(func() error { return s.runRoutine(ctx, routine) }) })
		}
	}
	return group.Wait()
}

func (s *Service) runRoutine(ctx context.Context, routine routines.Routine) error {
	// The due time names the thread and its message, so a second start, on any node, is a repeat that runs nothing.
	run := routines.Run{Due: routine.NextAt, Thread: routine.ID + "_" + strconv.FormatInt(routine.NextAt.Unix(), 10)}
	stream, err := s.startRoutine(ctx, routine, run.Thread)
	for errors.Is(err, ErrAppChanged) {
		stream, err = s.startRoutine(ctx, routine, run.Thread)
	}
	if err != nil {
		refusal, known := errors.AsType[*fault.Error](err)
		passing := !known || refusal.Kind == fault.Unavailable || refusal.Kind == fault.RateLimited
		if passing && s.config.Now().Sub(routine.NextAt) < routinePatience {
			return nil
		}
		if run.Thread, run.Failure = "", "internal_error"; known {
			run.Failure = refusal.Code
		}
	}
	if err := routines.Advance(ctx, s.config.DB, routine, run, s.config.Now()); err != nil || stream == nil {
		return err
	}
	_, err = stream.finish(ctx)
	return err
}

// startRoutine runs with a token that the backend has just signed, and never with one of Sayso's making.
func (s *Service) startRoutine(ctx context.Context, routine routines.Routine, thread string) (*Stream, error) {
	user := routine.Holder
	app, err := s.config.Apps.Get(ctx, user.App)
	if err != nil {
		return nil, err
	}
	if !app.Live.Routines || !s.config.Now().Before(routine.ExpiresAt) {
		return nil, fault.New(fault.Forbidden, errRoutineGone.code, "The routine has expired, or the app has turned routines off.")
	}
	token, refused := backend.RequestToken(ctx, s.config.Client, app.Backend(s.config.Now()), app.ID, delivery.TokenRequest{Sub: user.Sub, Org: user.Org, Routine: routine.ID})
	if token == "" && !refused {
		return nil, fault.New(fault.Unavailable, "backend_unavailable", "The backend did not answer the request for a token.")
	}
	caller := Caller{App: app, Token: token, AcceptedAt: s.config.Now()}
	if caller.User, err = app.Verify(ctx, token, caller.AcceptedAt); err != nil || caller.Holder() != user {
		return nil, fault.New(fault.Forbidden, "token_refused", "The backend gave no valid token for the routine's user.")
	}
	return s.Accept(ctx, caller, Input{
		Thread: thread, Messages: []UserMessage{{ID: thread, Text: routine.Instruction}}, Assistant: routine.Assistant, quiet: true,
		Routine: &RoutineTurn{ID: routine.ID, Actions: routine.Actions}, Page: Page{TimeZone: routine.TimeZone, Locale: routine.Locale},
	})
}
