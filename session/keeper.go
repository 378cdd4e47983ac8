package session

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/panics"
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

// every does a chore for all of this node's runs or readers together, so that none pays for it with queries of its own.
func (s *Service) every(ctx context.Context, interval time.Duration, chore func(context.Context) error, failure string) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			limited, cancel := context.WithTimeout(ctx, queryTimeLimit)
			if err := panics.Catch(func() error { return chore(limited) }); err != nil && ctx.Err() == nil {
				s.config.Log.Error(failure, "error", err)
			}
			cancel()
		}
	}
}

// keep halts the runs that have taken too long, are no longer wanted or have lost their
// thread, and renews the leases of the rest.
func (s *Service) keep(ctx context.Context) error {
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

	if err := s.haltUnwanted(ctx); err != nil || len(due) == 0 {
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

// haltUnwanted halts the runs that were stopped on another node, and those of paused apps.
func (s *Service) haltUnwanted(ctx context.Context) error {
	var stopping []int64
	var paused []store.AppListPausedRow
	err := s.config.DB.Pipeline(ctx,
		func(q *store.Queries) (err error) { stopping, err = q.ThreadListStopping(ctx); return err },
		func(q *store.Queries) (err error) { paused, err = q.AppListPaused(ctx); return err },
	)
	for _, id := range stopping {
		if r := s.localRun(id); r != nil {
			r.halt(errStopped)
		}
	}
	for _, app := range paused {
		for _, r := range s.localRuns() {
			if r.pausable == app.ID {
				r.halt(errPaused(&apps.Pause{Message: app.Message}))
			}
		}
	}
	return err
}
