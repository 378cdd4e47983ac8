package session

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
)

const (
	keepInterval = 500 * time.Millisecond
	renewAfter   = leaseLifetime / 3
)

func (s *Service) localRun(id int64) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[id]
}

func (s *Service) localRuns() []*run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.runs))
}

// keepRuns looks after all of this node's long runs together, so that no run pays for it with queries of its own.
func (s *Service) keepRuns(ctx context.Context) {
	ticker := time.NewTicker(keepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := s.keep(ctx); err != nil && ctx.Err() == nil {
				s.config.Log.Error("leases could not be renewed", "error", err)
			}
		}
	}
}

// keep halts the runs that have taken too long, were stopped on another node or have lost their
// thread, and renews the leases of the rest.
func (s *Service) keep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeLimit)
	defer cancel()
	now := s.config.Now()
	renewal := store.ThreadRenewLeasesParams{LeaseUntil: now.Add(leaseLifetime)}
	due, anyLong := map[int64]*run{}, false
	for _, r := range s.localRuns() {
		age := now.Sub(r.startedAt)
		anyLong = anyLong || age >= keepInterval
		if age >= runTimeLimit {
			r.halt(errTimedOut)
		}
		if now.Sub(r.renewedAt) >= renewAfter {
			due[r.id] = r
			renewal.Ids, renewal.Runs = append(renewal.Ids, r.threadID), append(renewal.Runs, r.id)
		}
	}
	if !anyLong {
		return nil
	}

	stopping, err := s.config.DB.ThreadListStopping(ctx)
	for _, id := range stopping {
		if r := s.localRun(id); r != nil {
			r.halt(errStopped)
		}
	}
	if err != nil || len(due) == 0 {
		return err
	}

	renewed, err := s.config.DB.ThreadRenewLeases(ctx, renewal)
	if err != nil {
		return err
	}
	for _, id := range renewed {
		due[id].renewedAt = now
		delete(due, id)
	}
	for _, r := range due {
		r.halt(errRunLost)
	}
	return nil
}
