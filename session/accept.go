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
	for {
		stream, err := s.accept(ctx, caller, in)
		if halt, ok := errors.AsType[*haltError](err); ok {
			return nil, halt.in(in.Page.Locale)
		}
		if !errors.Is(err, errThreadMoved) {
			return stream, err
		}
	}
}

func (s *Service) accept(ctx context.Context, caller Caller, in Input) (*Stream, error) {
	r := &run{service: s, id: newStamp(), caller: caller, answersCard: len(in.Buttons) > 0}
	t, err := s.read(ctx, caller, reading{key: in.Thread, whole: in.AskAgain != "", messageIDs: in.messageIDs()}, s.startTurnAtRest(ctx, r, in)...)
	if err != nil {
		return nil, err
	}
	r.thread, t.Locale = t, cmp.Or(locale(in.Page.Locale), t.Locale)

	now := s.config.Now()
	storedAlready := t.run == r.id
	if storedAlready {
		t.beginTurn(caller, in, now)
	} else {
		if err := s.refresh(ctx, caller, t); err != nil {
			return nil, err
		}
		isNew, err := t.take(in, caller, now)
		if err != nil {
			return nil, err
		}
		if !isNew {
			return s.follow(ctx, caller, in)
		}
		if paused := caller.paused(); paused != nil {
			return nil, paused
		}
		if !s.hasRoomForRun(caller.App.ID) {
			return nil, errTooManyRuns
		}
	}
	if r.pinned, err = s.config.Apps.Revision(ctx, caller.App, t.Session.Revision); err != nil {
		return nil, err
	}

	first := step{ask: true}
	var shown []Entry
	if !storedAlready {
		first = r.plan(t, nil)
		if shown, err = s.save(ctx, caller, t, true); err != nil {
			return nil, err
		}
	}
	stream := &Stream{feed: &r.feed, starter: true}
	stream.Snapshot, err = s.snapshotIfLacking(ctx, caller, t, in, shown)
	r.feed.add(shown)
	s.launch(ctx, r, first)
	return stream, err
}

// startTurnAtRest serves the commonest input, one message for a thread at rest, in the round trip that
// reads the thread. In any other case its steps do nothing, and take does the work.
func (s *Service) startTurnAtRest(ctx context.Context, r *run, in Input) []store.Step {
	if len(in.Messages) != 1 || in.Messages[0].blank() || len(in.Buttons) > 0 || r.caller.paused() != nil || !s.hasRoomForRun(r.caller.App.ID) {
		return nil
	}
	caller, words, now := r.caller, in.Messages[0], s.config.Now()
	id := caller.threadID(in.Thread)
	start := store.Exec(ctx, (*store.Queries).ThreadStartTurn, store.ThreadStartTurnParams{
		ID: id, AppID: caller.App.ID, AppVersion: caller.App.Version, Org: caller.User.Org, Sub: caller.User.Sub,
		Key: in.Thread, TriedBy: caller.triedBy, Title: titleOf(words.Text), Run: r.id, LeaseUntil: now.Add(leaseLifetime), Now: now,
		MessageID: words.ID, MessageBody: store.Document(&message{Role: fromUser, Text: words.Text, Spoken: in.Spoken}),
	})
	return append([]store.Step{start}, s.admitTurn(ctx, caller, id, r.id)...)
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
