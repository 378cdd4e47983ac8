package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// pollInterval is how often a node looks for writes by other nodes to the threads that it has readers for.
	pollInterval = 200 * time.Millisecond
	// watchLimit has a watcher come back, with a token, before a proxy would drop it.
	watchLimit = 20 * time.Second
)

// watchers are the readers that wait for a thread to be written to.
type watchers struct {
	mu  sync.Mutex
	all map[*watcher]bool
}

type watcher struct {
	thread  uuid.UUID
	stamp   int64
	changed chan struct{}
}

// awaitWrite returns when the thread no longer has its stamp, when the limit has passed, or with ctx's error.
func (s *Service) awaitWrite(ctx context.Context, t *thread, limit time.Duration) error {
	w := &watcher{t.id, t.stamp, make(chan struct{}, 1)}
	s.watchers.mu.Lock()
	s.watchers.all[w] = true
	s.watchers.mu.Unlock()
	defer func() {
		s.watchers.mu.Lock()
		delete(s.watchers.all, w)
		s.watchers.mu.Unlock()
	}()
	select {
	case <-w.changed:
	case <-time.After(limit):
	case <-s.draining:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// wakeWatchers serves all of a node's watchers with one query.
func (s *Service) wakeWatchers(ctx context.Context) error {
	s.watchers.mu.Lock()
	waiting := slices.Collect(maps.Keys(s.watchers.all))
	s.watchers.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(waiting))
	for i, w := range waiting {
		ids[i] = w.thread
	}
	rows, err := s.config.DB.ThreadListStamps(ctx, ids)
	if err != nil {
		return err
	}
	stamps := make(map[uuid.UUID]int64, len(rows))
	for _, row := range rows {
		stamps[row.ID] = row.Stamp
	}
	for _, w := range waiting {
		if stamps[w.thread] != w.stamp && len(w.changed) == 0 {
			w.changed <- struct{}{}
		}
	}
	return nil
}
