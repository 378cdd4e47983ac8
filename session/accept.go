package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

var errBusy = fault.New(fault.Conflict, "thread_busy", "The assistant is still working on this thread. Send this again when it has finished, or stop it first.")

// Accept takes one input. If anything in it is new, it starts a run, which outlives ctx; if not, it
// follows the thread until ctx ends. Once Accept has returned a stream, the input is stored.
func (s *Service) Accept(ctx context.Context, caller Caller, in Input) (*Stream, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	for grantLost := false; ; {
		r := &run{service: s, id: newStamp(), caller: caller, answersCard: len(in.Buttons) > 0, grantLost: grantLost}
		stream, err := r.accept(ctx, in)
		if halt, ok := errors.AsType[*haltError](err); ok {
			return nil, halt.in(in.Page.Locale)
		}
		if errors.Is(err, errGrantGone) {
			grantLost = true
		} else if !errors.Is(err, errThreadMoved) {
			return stream, err
		}
	}
}

func (r *run) accept(ctx context.Context, in Input) (*Stream, error) {
	s, caller := r.service, r.caller
	assistant, nobody, outOfReach := caller.address(in)
	in.Assistant = assistant
	unfit := cmp.Or(nobody, outOfReach, r.admit())
	var start []store.Step
	if unfit == nil {
		start = s.startTurnAtRest(ctx, r, in)
	}
	t, err := s.read(ctx, caller, reading{key: in.Thread, whole: in.AskAgain != "" || in.Undo != "", messageIDs: in.messageIDs()}, start...)
	if err != nil {
		return nil, err
	}
	r.thread, t.Locale = t, cmp.Or(locale(in.Page.Locale), t.Locale)
	if t.run == r.id {
		t.beginTurn(caller, in, t.length-1, s.config.Now())
		if err := r.pin(ctx, t); err != nil {
			return nil, err
		}
		return r.start(ctx, in, step{act: r.askModel}, nil)
	}

	// A refusal counts only once the app is known to be current.
	if err := cmp.Or(s.refresh(ctx, caller, t), nobody); err != nil {
		return nil, err
	}
	switch isNew, err := r.take(ctx, t, in, outOfReach); {
	case err != nil:
		return nil, err
	case !isNew && in.Watch:
		return s.watch(ctx, caller, in, t)
	case !isNew:
		return s.follow(ctx, caller, in, r.refusal)
	}
	if err := cmp.Or(r.admit(), r.pin(ctx, t)); err != nil {
		return nil, err
	}
	r.readGrants(ctx, t)
	first := r.plan(t, nil)
	// An answer to a card is taken whatever the budget.
	t.needsBudget = t.needsBudget && t.spendsTurn
	shown, err := s.save(ctx, caller, t, true)
	if err != nil {
		return nil, err
	}
	return r.start(ctx, in, first, shown)
}

// admit says whether the app may have another run on this node.
func (r *run) admit() error {
	if paused := r.caller.paused(); paused != nil {
		return paused
	}
	if !r.service.hasRoomForRun(r.caller.App.ID) {
		return errTooManyRuns
	}
	return nil
}

// start launches a run whose input is stored, even if the stream cannot be made.
func (r *run) start(ctx context.Context, in Input, first step, shown []Entry) (stream *Stream, err error) {
	stream = &Stream{feed: &r.feed, starter: true}
	if !in.quiet {
		stream.Snapshot, err = r.service.snapshotIfLacking(ctx, r.caller, r.thread, in, shown)
	}
	r.feed.add(shown)
	r.service.launch(ctx, r, first)
	return stream, err
}

// startTurnAtRest serves the commonest input, one message for a thread at rest, in the round trip that
// reads the thread. In any other case its steps do nothing, and take does the work.
func (s *Service) startTurnAtRest(ctx context.Context, r *run, in Input) []store.Step {
	if len(in.Messages) != 1 || in.Messages[0].blank() || len(in.Buttons) > 0 || r.caller.shares(in.Thread) {
		return nil
	}
	caller, words, now := r.caller, in.Messages[0], s.config.Now()
	id := caller.threadID(in.Thread)
	start := store.Exec(ctx, (*store.Queries).ThreadStartTurn, store.ThreadStartTurnParams{
		ID: id, AppID: caller.App.ID, AppVersion: caller.App.Version, Org: caller.User.Org, Sub: caller.User.Sub,
		Key: in.Thread, TriedBy: caller.triedBy, Title: titleOf(words.Text), Run: r.id, LeaseUntil: now.Add(leaseLifetime), Now: now,
		MessageID: words.ID, MessageBody: store.Document(&message{Role: fromUser, Text: words.Text, Spoken: in.Spoken, Routine: in.Routine != nil}),
	})
	return append([]store.Step{start}, slices.Concat(s.requireBudget(ctx, caller, id, r.id), s.spendTurn(ctx, caller, id, r.id))...)
}

// refresh makes a thread that was just read fit to act on.
func (s *Service) refresh(ctx context.Context, caller Caller, t *thread) error {
	if t.appVersion != caller.App.Version {
		return ErrAppChanged
	}
	if !t.closeOverdue(s.config.Now()) {
		return nil
	}
	_, err := s.save(ctx, caller, t, true)
	return err
}

// snapshotIfLacking returns the thread, less what is about to be shown, unless the client has all of that.
func (s *Service) snapshotIfLacking(ctx context.Context, caller Caller, t *thread, in Input, shown []Entry) ([]Entry, error) {
	earlier := func(t *thread) []Entry {
		return slices.DeleteFunc(t.entries(), func(entry Entry) bool {
			return slices.ContainsFunc(shown, func(other Entry) bool { return other.ID == entry.ID })
		})
	}
	entries := earlier(t)
	if !slices.ContainsFunc(entries, in.lacks) {
		return nil, nil
	}
	if !t.partial {
		return entries, nil
	}
	whole, err := s.read(ctx, caller, reading{key: t.key, whole: true})
	if err != nil {
		return nil, err
	}
	return earlier(whole), nil
}

func (in Input) lacks(entry Entry) bool {
	if entry.Kind == ResultEntry {
		_, held := in.Results[entry.Call]
		return !held
	}
	return !in.Held[entry.ID]
}
