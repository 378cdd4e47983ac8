package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

const (
	// stopPatience is how long Stop waits for a run to let go of its thread.
	stopPatience = 5 * time.Second
	stopPoll     = 20 * time.Millisecond
)

var errNoThread = fault.New(fault.NotFound, "thread_not_found", "You have no thread with this id. A thread begins with its first message.")

// Summary is a thread in a list.
type Summary struct {
	ID        string    `json:"id"`
	Title     string    `json:"title" doc:"The start of the first message."`
	Shared    bool      `json:"shared,omitzero"`
	Waiting   bool      `json:"waiting,omitzero" doc:"It was left with a card or a client action open."`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// Transcript is a whole thread.
type Transcript struct {
	Title   string
	Busy    bool
	Entries []Entry
}

// Threads returns a page of the caller's threads, the latest used first, and the cursor of the next page if there is one.
func (s *Service) Threads(ctx context.Context, caller Caller, cursor string, most int32) (threads []Summary, next string, err error) {
	after, err := store.ParseCursor(cursor)
	if err != nil {
		return nil, "", err
	}
	rows, err := s.config.DB.ThreadList(ctx, store.ThreadListParams{
		AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Shared: caller.User.SharedThreads,
		Before: after.Before(), BeforeKey: after.Key, Most: most + 1,
	})
	if len(rows) > int(most) {
		rows = rows[:most]
		next = store.Cursor{At: rows[most-1].UpdatedAt, Key: rows[most-1].Key}.String()
	}
	threads = make([]Summary, len(rows))
	for i, row := range rows {
		threads[i] = Summary{ID: row.Key, Title: row.Title, Shared: caller.shares(row.Key), Waiting: row.Unsettled, CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC()}
	}
	return threads, next, err
}

// Thread returns one of the caller's threads.
func (s *Service) Thread(ctx context.Context, caller Caller, key string) (Transcript, error) {
	t, err := s.open(ctx, caller, reading{key: key, whole: true})
	if err != nil {
		return Transcript{}, err
	}
	return Transcript{Title: t.title, Busy: t.busy(), Entries: t.entries()}, nil
}

// Stop ends the thread's turn, on whichever node it runs, and withdraws every call that has not
// started. With keepCard it only cuts a run short, and a card that is open stays so.
// On return the thread takes new input, unless a delivery is still under way.
func (s *Service) Stop(ctx context.Context, caller Caller, key string, keepCard bool) error {
	var stopping int64
	for deadline := time.Now().Add(stopPatience); ; {
		t, err := s.open(ctx, caller, reading{key: key})
		if err != nil {
			return err
		}
		if !t.busy() {
			if keepCard || !t.stopOpenTurns(caller) {
				return nil
			}
			if _, err = s.save(ctx, caller, t, true); !errors.Is(err, errThreadMoved) {
				return err
			}
			continue
		}
		if stopping == 0 && t.shared && t.Turn.Speaker.Sub != caller.User.Sub && !caller.isOwner() {
			return fault.New(fault.Forbidden, "not_your_run", "Only the person who asked, or an owner, can stop this reply.")
		}
		if stopping = cmp.Or(stopping, t.run); stopping != t.run {
			// That run has ended, and this is someone's next.
			return nil
		}

		asked, err := s.config.DB.ThreadAskStop(ctx, store.ThreadAskStopParams{ID: t.id, Run: t.run})
		if err != nil {
			return err
		}
		if r := s.localRun(t.run); r != nil {
			r.halt(errStopped)
		}
		if asked > 0 && (t.delivering() || time.Now().After(deadline)) {
			return nil
		}
		time.Sleep(stopPoll)
	}
}

func (t *thread) delivering() bool {
	c := t.callThatIs(running)
	return c != nil && builtinNamed(c.Action) == nil
}

// stopOpenTurns ends those that the caller may stop, and reports whether there were any.
func (t *thread) stopOpenTurns(caller Caller) (stopped bool) {
	for _, open := range t.openTurns() {
		if open.Speaker.Sub == caller.User.Sub || caller.isOwner() {
			t.focus(open.Start)
			t.endTurn("stopped")
			stopped = true
		}
	}
	return stopped
}

// Delete stops a thread and erases it. Its audit stays.
func (s *Service) Delete(ctx context.Context, caller Caller, key string) error {
	if caller.shares(key) && !caller.isOwner() {
		return fault.New(fault.Forbidden, "thread_shared", "Only an owner can delete a shared thread.")
	}
	if err := s.Stop(ctx, caller, key, false); err != nil {
		return err
	}
	return s.config.DB.ThreadDelete(ctx, caller.threadID(key))
}

// open reads a thread that must exist, and closes what is overdue in it.
func (s *Service) open(ctx context.Context, caller Caller, what reading) (*thread, error) {
	for {
		t, err := s.read(ctx, caller, what)
		if err != nil {
			return nil, err
		}
		if t.stamp == 0 {
			return nil, errNoThread
		}
		if err := s.refresh(ctx, caller, t); !errors.Is(err, errThreadMoved) {
			return t, err
		}
	}
}
