package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/jsondepth"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/registry"
)

// recentMessages is how much of a thread a run reads, so that a turn costs the same in a long one.
const recentMessages = 200

// reading says what to read of a thread.
type reading struct {
	key string
	// whole reads every message and result.
	whole      bool
	messageIDs []string
}

// read returns a thread as it stood at one moment. The first steps run ahead of it, in the same round trip.
func (s *Service) read(ctx context.Context, caller Caller, what reading, first ...store.Step) (*thread, error) {
	ctx, cancel := queryContext(ctx)
	defer cancel()
	ctx, span := tracer.Start(ctx, "thread.read")
	defer span.End()
	id := caller.threadID(what.key)
	most, resultLength := int32(recentMessages), int32(resultBudget(s.historyBudget()))
	if what.whole {
		most, resultLength = math.MaxInt32, math.MaxInt32-1
	}
	var (
		head       store.ThreadGetRow
		messages   []store.MessageListRecentRow
		calls      []store.CallListRecentRow
		stampAfter int64
	)
	steps := []store.Step{
		func(q *store.Queries) (err error) {
			head, err = q.ThreadGet(ctx, store.ThreadGetParams{ID: id, AppID: caller.App.ID, MessageIds: what.messageIDs})
			return err
		},
		func(q *store.Queries) (err error) {
			messages, err = q.MessageListRecent(ctx, store.MessageListRecentParams{ThreadID: id, Most: most})
			return err
		},
		func(q *store.Queries) (err error) {
			calls, err = q.CallListRecent(ctx, store.CallListRecentParams{ThreadID: id, Most: most, ResultLength: resultLength})
			return err
		},
		func(q *store.Queries) (err error) {
			stampAfter, err = q.ThreadStamp(ctx, id)
			return err
		},
	}
	if err := s.pipeline(ctx, caller.App.ID, append(first, steps...)); err != nil {
		return nil, err
	}
	// Each statement sees the commits before it, so a write in between would give parts that disagree.
	if stampAfter != head.Stamp {
		return s.read(ctx, caller, what)
	}
	t, err := decodeThread(head, messages, calls)
	t.id, t.key, t.appVersion, t.shared, t.reader = id, what.key, head.AppVersion, caller.shares(what.key), caller.User.Sub
	return t, err
}

func decodeThread(head store.ThreadGetRow, messages []store.MessageListRecentRow, calls []store.CallListRecentRow) (*thread, error) {
	t := &thread{
		title: head.Title, stamp: head.Stamp, run: head.Run, leaseUntil: head.LeaseUntil, length: head.Length,
		pageLoads: head.PageLoads, storedIDs: head.StoredIds,
		messages: make([]message, len(messages)), calls: make([]call, len(calls)), partial: len(messages) < int(head.Length),
	}
	err := json.Unmarshal(head.State, &t.state)
	for i, row := range messages {
		t.messages[i] = message{id: row.ID, position: row.Position, at: row.CreatedAt}
		err = errors.Join(err, json.Unmarshal(jsondepth.FlattenStored(row.Body), &t.messages[i]))
	}
	for i, row := range calls {
		t.calls[i] = call{reply: row.Reply, ordinal: row.Ordinal, result: row.Result, resultSize: int(row.ResultSize)}
		t.partial = t.partial || len(row.Result) < int(row.ResultSize)
		err = errors.Join(err, json.Unmarshal(jsondepth.FlattenStored(row.Body), &t.calls[i]))
		t.calls[i].Arguments = jsondepth.FlattenStored(t.calls[i].Arguments)
	}
	return t, err
}

// save writes a thread's changes with their audit, all or nothing, and returns what the client may now be shown.
func (s *Service) save(ctx context.Context, caller Caller, t *thread, heedsStop bool) ([]Entry, error) {
	ctx, cancel := queryContext(ctx)
	defer cancel()
	ctx, span := tracer.Start(ctx, "thread.save")
	defer span.End()
	now, stamp := s.config.Now(), newStamp()
	unsettled := len(t.openTurns()) > 0
	if t.nextCall() == nil && !t.busy() {
		// The turn is over, so the page's context is not kept.
		t.Turn.Page = Page{}
	}

	steps := []store.Step{store.Exec(ctx, (*store.Queries).AppRequireVersion, store.AppRequireVersionParams{ID: caller.App.ID, Version: caller.App.Version})}
	if t.stamp == 0 {
		steps = append(steps, store.Exec(ctx, (*store.Queries).ThreadInsert, store.ThreadInsertParams{
			ID: t.id, AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.ownerOf(t.key), Key: t.key, TriedBy: caller.triedBy,
			Title: t.firstTitle(), Now: now,
		}))
	}
	steps = append(steps, store.Exec(ctx, (*store.Queries).ThreadSave, store.ThreadSaveParams{
		ID: t.id, Stamp: t.stamp, NextStamp: stamp, HeedsStop: heedsStop, Run: t.run, LeaseUntil: now.Add(leaseLifetime),
		Unsettled: unsettled, Length: t.length, TurnStart: t.oldestOpenStart(), State: store.Document(&t.state), Now: now,
	}))
	if t.tokens > 0 {
		steps = append(steps, s.spendTokens(ctx, caller, t.tokens))
	}
	if t.spendsTurn {
		steps = append(steps, s.spendTurn(ctx, caller, t.id, stamp)...)
	}
	if t.needsBudget {
		steps = append(steps, s.requireBudget(ctx, caller, t.id, stamp)...)
	}
	for _, m := range t.messages[len(t.messages)-t.unsavedMessages:] {
		steps = append(steps, store.Exec(ctx, (*store.Queries).MessageInsert, store.MessageInsertParams{
			ThreadID: t.id, Position: m.position, ID: m.id, Body: store.Document(&m), CreatedAt: now,
		}))
	}
	for i := range t.calls {
		if c := &t.calls[i]; c.unsaved {
			c.unsaved = false
			steps = append(steps, store.Exec(ctx, (*store.Queries).CallSave, store.CallSaveParams{
				ThreadID: t.id, Reply: c.reply, Ordinal: c.ordinal, Body: store.Document(c), Result: c.result,
				Delivering: c.Status == running && c.Kind != registry.Client,
			}))
			if c.noteworthy() && !caller.trial() {
				steps = append(steps, t.activityStep(ctx, caller, c, now))
			}
		}
	}
	if !caller.trial() {
		for _, write := range t.writes {
			steps = append(steps, write(ctx))
		}
	}
	if err := s.pipeline(ctx, caller.App.ID, append(steps, s.auditSteps(ctx, caller, t)...)); err != nil && !s.wentThrough(ctx, err, t, stamp) {
		return nil, err
	}
	if s.config.Observe != nil && !caller.trial() {
		s.config.Observe(caller.App.ID, t.samples)
	}
	shown := t.shown
	t.stamp, t.changes = stamp, changes{}
	return shown, nil
}

// wentThrough reports whether a save was refused only because it had been committed already, with the answer lost.
func (s *Service) wentThrough(ctx context.Context, refusal error, t *thread, stamp int64) bool {
	if !errors.Is(refusal, errThreadMoved) && !errors.Is(refusal, ErrAppChanged) {
		return false
	}
	stored, err := s.config.DB.ThreadStamp(ctx, t.id)
	return err == nil && stored == stamp
}

func (s *Service) auditSteps(ctx context.Context, caller Caller, t *thread) []store.Step {
	steps := make([]store.Step, len(t.events))
	for i, event := range t.events {
		event.At, event.Actor, event.Org, event.Thread = s.config.Now(), cmp.Or(event.Actor, caller.User.Sub), caller.User.Org, t.key
		if event.Conversation = t.id; caller.trial() {
			event.Type = audit.Trial
		}
		steps[i] = audit.Record(ctx, caller.App.ID, event)
	}
	if len(t.samples) > 0 && !caller.trial() {
		steps = append(steps, usage.Record(ctx, caller.App.ID, s.config.Now(), t.samples))
	}
	return steps
}

// newStamp is never 0. It only has to differ from other stamps, not to be secret.
func newStamp() int64 { return rand.Int64() | 1 }

func (t *thread) firstTitle() string {
	if first := t.messages[0]; first.Role == directCall && first.Routine {
		return sayBriefTitle.in(t.Locale)
	} else if first.Role == directCall {
		return "/" + t.calls[0].Action
	}
	return titleOf(t.messages[0].Text)
}

// titleOf makes one short line of a thread's first message.
func titleOf(text string) string {
	return store.Text(strings.Join(strings.Fields(cutText(text, 120)), " "))
}
