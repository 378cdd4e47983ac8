package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/registry"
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

	// These are for the keeper.
	threadID uuid.UUID
	// pausable is the app whose pause halts the run.
	pausable             string
	startedAt, renewedAt time.Time
	halt                 context.CancelCauseFunc
}

// step is the one thing that a run does once its plan is saved.
type step struct {
	ask     bool
	preview *call
	deliver *call
	end     *End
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
		r.feed.finish(r.drive(ctx, first))
		halt(nil)
		s.mu.Lock()
		delete(s.runs, r.id)
		share.runs--
		s.mu.Unlock()
	})
}

func (r *run) drive(ctx context.Context, next step) *End {
	for next.end == nil {
		switch {
		case next.ask:
			r.askModel(ctx)
		case next.preview != nil:
			r.preview(ctx, next.preview)
		default:
			r.deliver(ctx, next.deliver)
		}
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
		next := r.plan(t, halted)
		t.needsBudget = next.ask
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
		case errors.Is(err, errOverBudget):
			halted = errOverBudget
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

// plan takes the thread, in memory, as far as it can go before something must happen outside.
func (r *run) plan(t *thread, halted error) step {
	t.run, t.Session.ActiveAt = r.id, r.service.config.Now()
	end := func(end End) step {
		t.run = 0
		return step{end: &end}
	}
	if errors.Is(halted, errStopped) {
		t.endTurn("stopped")
		return end(End{Stopped: true})
	}
	halt, _ := errors.AsType[*haltError](halted)
	if halt = cmp.Or(halt, r.caller.paused()); halt != nil {
		t.endTurn(halt.code)
		failure := halt.in(t.Locale)
		if r.answersCard {
			t.show(message{Role: fixedSentence, Text: failure.Detail}, nil)
			failure = nil
		}
		return end(End{Failure: failure})
	}

	for c := t.nextCall(); c != nil; c = t.nextCall() {
		r.gate(t, c)
		switch {
		case c.Status == proposed:
			return step{preview: c}
		case c.Status == waiting:
			return end(End{Card: new(c.Card)})
		case c.Status == running && c.Kind == registry.Client && !r.caller.trial():
			return end(End{Released: new(c.callEntry(t.messages[len(t.messages)-1].id))})
		case c.Status == running:
			return step{deliver: c}
		}
	}

	switch {
	case t.Turn.Over, t.onlyRepeatedInVain():
	case t.insistsOnDeclined():
		t.say(sayDeclined)
	case t.Turn.Requests >= maxModelRequests:
		t.say(sayTooManySteps)
	default:
		return step{ask: true}
	}
	return end(End{})
}

// lose ends a run that can no longer save its thread. What a backend answered is still audited.
func (r *run) lose(ctx context.Context, cause error) *End {
	s := r.service
	ctx, cancel := queryContext(ctx)
	defer cancel()
	if err := s.pipeline(ctx, r.caller.App.ID, s.auditSteps(ctx, r.caller, r.thread)); err != nil || !errors.Is(cause, errThreadMoved) {
		s.config.Log.Error("a run could not be saved", "app", r.caller.App.ID, "error", errors.Join(cause, err))
	}
	return &End{Failure: errRunLost.in(r.thread.Locale)}
}
