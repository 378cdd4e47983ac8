package feed

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// PollInterval is how often a node should call Watchers.Poll.
const PollInterval = 200 * time.Millisecond

// Watchers are a node's readers that wait for a thread to be saved, by any node. The zero value has none.
type Watchers struct {
	all sync.Map // of *watcher
}

type watcher struct {
	thread  uuid.UUID
	stamp   int64
	changed chan struct{}
}

// Await returns when the thread has been saved since it was read, when the limit has passed, or when giveUp is closed.
// Its error is that of ctx.
func (w *Watchers) Await(ctx context.Context, t *thread.Thread, limit time.Duration, giveUp <-chan struct{}) error {
	waiting := &watcher{t.ID, t.Stamp, make(chan struct{}, 1)}
	w.all.Store(waiting, nil)
	defer w.all.Delete(waiting)
	select {
	case <-waiting.changed:
	case <-time.After(limit):
	case <-giveUp:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Poll wakes the watchers whose threads have been saved. One query serves them all.
func (w *Watchers) Poll(ctx context.Context, db *store.DB) error {
	var waiting []*watcher
	var ids []uuid.UUID
	for key := range w.all.Range {
		waiting, ids = append(waiting, key.(*watcher)), append(ids, key.(*watcher).thread)
	}
	if len(waiting) == 0 {
		return nil
	}
	rows, err := db.ThreadListStamps(ctx, ids)
	if err != nil {
		return err
	}
	stamps := make(map[uuid.UUID]int64, len(rows))
	for _, row := range rows {
		stamps[row.ID] = row.Stamp
	}
	for _, one := range waiting {
		if stamps[one.thread] != one.stamp && len(one.changed) == 0 {
			one.changed <- struct{}{}
		}
	}
	return nil
}
