package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/panics"
	"github.com/sayso-dev/sayso/internal/store"
)

// run is the server's work on one input. Its goroutine alone touches caller and thread.
type run struct {
	service *Service
	id      int64
	caller  Caller
	pinned  *apps.Revision
	thread  *thread
	feed    feed
	// answersCard means that the input named a card. Stock clients cannot recover from an error then.
	answersCard bool
	// refusal is what the caller is told if their input turns out to do nothing.
	refusal sentence

	// grants are the caller's, as last read. After one has gone from under a claim, the run uses none.
	grants         []grants.Grant
	grantLost      bool
	knownAuthority struct {
		app   *apps.App
		scope int32
		authority
	}

	// These are for the keeper.
	threadID uuid.UUID
	// pausable is the app whose pause halts the run.
	pausable             string
	startedAt, renewedAt time.Time
	halt                 context.CancelCauseFunc
}

// step is what a run does once its plan is saved: one thing outside, or end.
type step struct {
	act func(context.Context)
	end *End
}

// pin loads the revision of the thread's session.
func (r *run) pin(ctx context.Context, t *thread) (err error) {
	r.pinned, err = r.service.config.Apps.Revision(ctx, r.caller.App, t.Session.Revision)
	return err
}

func (s *Service) launch(ctx context.Context, r *run, first step) {
	ctx, halt := context.WithCancelCause(context.WithoutCancel(ctx))
	share := s.shareOf(r.caller.App.ID)
	now := s.config.Now()
	r.threadID, r.startedAt, r.renewedAt, r.halt = r.thread.id, now, now, halt
	if !r.caller.trial() {
		r.pausable = r.caller.App.ID
	}
	s.mu.Lock()
	s.runs[r.id] = r
	share.runs++
	s.mu.Unlock()
	s.running.Go(func() {
		var end *End
		if err := panics.Catch(func() error { end = r.drive(ctx, first); return nil }); err != nil {
			end = r.crash(ctx, err)
		}
		r.feed.finish(end)
		halt(nil)
		s.mu.Lock()
		delete(s.runs, r.id)
		share.runs--
		s.mu.Unlock()
	})
}

func (r *run) drive(ctx context.Context, next step) *End {
	for next.end == nil {
		next.act(ctx)
		var err error
		if next, err = r.advance(ctx); err != nil {
			return r.lose(ctx, err)
		}
	}
	return next.end
}

// advance plans the next step and saves the plan. If the app has changed or a stop has come, it plans again.
func (r *run) advance(ctx context.Context) (step, error) {
	halted := context.Cause(ctx)
	for {
		t := r.thread.clone()
		r.readGrants(ctx, t)
		next := r.plan(t, halted)
		shown, err := r.service.save(ctx, r.caller, t, halted != nil)
		switch {
		case err == nil:
			r.thread = t
			r.feed.add(shown)
			return next, nil
		case errors.Is(err, ErrAppChanged):
			if err := r.reloadApp(ctx); err != nil {
				return step{}, err
			}
		case errors.Is(err, errGrantGone):
			r.grantLost = true
		case errors.Is(err, errOverBudget), errors.Is(err, errRoutineGone):
			halted = err
		case errors.Is(err, errThreadMoved) && halted == nil:
			halted = errStopped
		default:
			return step{}, err
		}
	}
}

func (r *run) reloadApp(ctx context.Context) error {
	ctx, cancel := queryContext(ctx)
	defer cancel()
	app, err := r.service.config.Apps.Get(ctx, r.caller.App.ID)
	if err == nil {
		r.caller.App = app
	}
	return err
}

// crash ends a run that has panicked. Its state in memory cannot be trusted, so nothing is saved. The
// lease is given up instead, and the next reader closes the run as it would that of a node that died.
func (r *run) crash(ctx context.Context, cause error) *End {
	ctx, cancel := queryContext(ctx)
	defer cancel()
	_, err := r.service.config.DB.ThreadRenewLeases(ctx, store.ThreadRenewLeasesParams{Ids: []uuid.UUID{r.threadID}, Runs: []int64{r.id}})
	r.service.config.Log.Error("a run crashed", "app", r.caller.App.ID, "error", errors.Join(cause, err))
	return &End{Failure: errRunLost.in(r.thread.Locale)}
}

// lose ends a run that can no longer save its thread. What a backend answered is still audited.
func (r *run) lose(ctx context.Context, cause error) *End {
	s := r.service
	ctx, cancel := queryContext(ctx)
	defer cancel()
	// Any other event tells of a change that is lost with the save.
	r.thread.events = slices.DeleteFunc(r.thread.events, func(event audit.Event) bool { return event.Delivery == nil || event.Method == "" })
	if err := s.pipeline(ctx, r.caller.App.ID, s.auditSteps(ctx, r.caller, r.thread)); err != nil || !errors.Is(cause, errThreadMoved) {
		s.config.Log.Error("a run could not be saved", "app", r.caller.App.ID, "error", errors.Join(cause, err))
	}
	return &End{Failure: errRunLost.in(r.thread.Locale)}
}
