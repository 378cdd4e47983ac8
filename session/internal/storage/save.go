package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Saving says what kind of save it is.
type Saving struct {
	// YieldsToStop refuses the save with ErrThreadMoved if someone has asked to stop the thread's run.
	// Any other save clears such a request.
	YieldsToStop bool
	// Housekeeping means that nobody is using the thread, so it keeps its place in its user's list and its age for retention.
	Housekeeping bool
}

// Save writes a thread's changes, all or nothing, and returns what clients may now be shown.
func (s *Store) Save(ctx context.Context, at Address, t *thread.Thread, how Saving) ([]thread.Entry, error) {
	ctx, cancel := QueryContext(ctx)
	defer cancel()
	ctx, span := tracer.Start(ctx, "thread.save")
	defer span.End()
	now, stamp := s.Now(), NewStamp()
	if t.NextCall() == nil && !t.Busy() {
		// The turn is over, and the page's context is not kept beyond it.
		t.Turn.Page = thread.Page{}
	}
	steps := slices.Concat(headSteps(ctx, at, t, how, stamp, now), s.limitSteps(ctx, at, t, stamp), contentSteps(ctx, at, t, now))
	if !at.isTrial() {
		for _, write := range t.Writes {
			steps = append(steps, write(ctx))
		}
	}
	err := s.pipeline(ctx, at.App.ID, append(steps, s.auditSteps(ctx, at, t.ID, t.Events, t.Samples)...))
	if err != nil && !s.wasCommitted(ctx, err, t, stamp) {
		return nil, err
	}
	if s.Observe != nil && !at.isTrial() {
		s.Observe(at.App.ID, t.Samples)
	}
	shown := t.Shown
	t.Stamp, t.Changes = stamp, thread.Changes{}
	return shown, nil
}

// headSteps check the app's version and the thread's stamp, and write the thread's own row.
func headSteps(ctx context.Context, at Address, t *thread.Thread, how Saving, stamp int64, now time.Time) []store.Step {
	version := store.AppRequireVersionParams{ID: at.App.ID, Version: at.App.Version}
	steps := []store.Step{store.NewWrite((*store.Queries).AppRequireVersion, version).OrElse(ErrAppChanged)(ctx)}
	if t.Stamp == 0 {
		steps = append(steps, store.Exec(ctx, (*store.Queries).ThreadInsert, store.ThreadInsertParams{
			ID: t.ID, AppID: at.App.ID, Org: at.User.Org, Sub: at.owner(), Key: t.Key, TriedBy: at.TriedBy, Title: store.Text(t.Title), Now: now,
		}))
	}
	return append(steps, store.NewWrite((*store.Queries).ThreadSave, store.ThreadSaveParams{
		ID: t.ID, Stamp: t.Stamp, NextStamp: stamp, HeedsStop: !how.YieldsToStop, CountsAsUse: !how.Housekeeping,
		Run: t.Run, LeaseUntil: now.Add(LeaseLifetime), Unsettled: len(t.OpenTurns()) > 0,
		Length: t.Length, TurnStart: t.OldestOpenStart(), State: store.Document(&t.State), Now: now,
	}).OrElse(ErrThreadMoved)(ctx))
}

// contentSteps write the messages that are new, and the calls and cards that have changed.
func contentSteps(ctx context.Context, at Address, t *thread.Thread, now time.Time) (steps []store.Step) {
	for _, m := range t.Messages[len(t.Messages)-t.NewMessages:] {
		steps = append(steps, store.Exec(ctx, (*store.Queries).MessageInsert, store.MessageInsertParams{
			ThreadID: t.ID, Position: m.Position, ID: m.ID, Body: store.Document(&m), CreatedAt: now,
		}))
	}
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.Unsaved {
			steps = append(steps, store.Exec(ctx, (*store.Queries).CallSave, store.CallSaveParams{
				ThreadID: t.ID, Reply: c.Reply, Ordinal: c.Ordinal, Body: store.Document(c), Result: c.Result,
				Delivering: c.Status == thread.Running && !c.RunsOnPage(),
			}))
			if belongsInActivity(c) && !at.isTrial() {
				steps = append(steps, activityStep(ctx, at, c, now))
			}
		}
		if c.CardUnsaved {
			steps = append(steps, store.Exec(ctx, (*store.Queries).CardSave, store.CardSaveParams{
				ThreadID: t.ID, Reply: c.Reply, Ordinal: c.Ordinal, ID: c.Card.ID, Kind: string(c.Card.Kind),
				AppID: at.App.ID, Org: at.User.Org, Sub: c.Speaker, Routine: t.Turn.Origin == turn.Routine,
				Open: c.Status == thread.Waiting, ExpiresAt: c.Card.ExpiresAt, Face: store.Document(&c.Card.Face),
			}))
		}
		c.Unsaved, c.CardUnsaved = false, false
	}
	return steps
}

// belongsInActivity reports whether a user may want to look back on a call: it ran unasked, it may have happened, or they corrected the assistant.
func belongsInActivity(c *thread.Call) bool {
	isUndo := c.Undoes != "" && c.Started()
	return c.Grant != "" || c.Status == thread.Unknown || c.Status == thread.Declined || isUndo
}

func activityStep(ctx context.Context, at Address, c *thread.Call, now time.Time) store.Step {
	row := store.ActivitySaveParams{
		CallID: c.ID, AppID: at.App.ID, Org: at.User.Org, Sub: cmp.Or(c.By, c.Speaker), Thread: at.Key, Action: c.Action,
		Summary: cmp.Or(c.Summary, c.Card.Title), Status: string(c.Status), GrantID: c.Grant, Provenance: store.Document(c.Provenance), Undoes: c.Undoes, At: now,
	}
	if c.Undo != nil {
		row.UndoUntil = c.Undo.ExpiresAt
	}
	return store.Exec(ctx, (*store.Queries).ActivitySave, row)
}

// wasCommitted reports whether a save was refused only because an earlier attempt had gone through, with its answer lost.
func (s *Store) wasCommitted(ctx context.Context, refusal error, t *thread.Thread, stamp int64) bool {
	if !errors.Is(refusal, ErrThreadMoved) && !errors.Is(refusal, ErrAppChanged) {
		return false
	}
	stored, err := s.DB.ThreadStamp(ctx, t.ID)
	return err == nil && stored == stamp
}

// SaveAudit records events and usage by themselves, for a run that can no longer save its thread.
func (s *Store) SaveAudit(ctx context.Context, at Address, events []audit.Event, samples []usage.Sample) error {
	ctx, cancel := QueryContext(ctx)
	defer cancel()
	return s.pipeline(ctx, at.App.ID, s.auditSteps(ctx, at, at.ID(), events, samples))
}

func (s *Store) auditSteps(ctx context.Context, at Address, id uuid.UUID, events []audit.Event, samples []usage.Sample) []store.Step {
	steps := make([]store.Step, len(events))
	for i, event := range events {
		event.At, event.Actor, event.Org, event.Thread, event.Conversation = s.Now(), cmp.Or(event.Actor, at.User.Sub), at.User.Org, at.Key, id
		if at.isTrial() {
			event.Type = audit.Trial
		}
		steps[i] = audit.Record(ctx, at.App.ID, event)
	}
	if len(samples) > 0 && !at.isTrial() {
		steps = append(steps, usage.Record(ctx, at.App.ID, s.Now(), samples))
	}
	return steps
}
