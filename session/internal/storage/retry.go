package storage

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

const reconnectPause = 100 * time.Millisecond

// Retry repeats work while Postgres cannot be reached, for QueryTimeLimit at most.
// A commit may have gone through with its answer lost, so the work must be safe to repeat.
func (s *Store) Retry(ctx context.Context, work func(context.Context) error) error {
	for giveUpAt := s.Now().Add(QueryTimeLimit); ; time.Sleep(reconnectPause) {
		err := work(store.Attempt(ctx))
		if !store.IsTransient(err) || ctx.Err() != nil || s.Now().After(giveUpAt) {
			return err
		}
	}
}

// InDoubt is the error of a save that Postgres never answered. It may have been committed, or may yet be.
type InDoubt struct {
	// Thread is what was to be saved.
	Thread *thread.Thread

	cause error
	stamp int64
	at    time.Time
}

func (d *InDoubt) Error() string { return "a save was not answered: " + d.cause.Error() }
func (d *InDoubt) Unwrap() error { return d.cause }

// Resolve finds out whether a save in doubt was committed, and if not, makes sure that it never will be.
// It returns the stamp that the thread then has, unless someone else has written to it.
func (s *Store) Resolve(ctx context.Context, doubt *InDoubt) (committed bool, stamp int64, err error) {
	ctx, cancel := QueryContext(ctx)
	defer cancel()
	// The stamp is the same for each attempt, since an earlier one may have set it.
	id, fence := doubt.Thread.ID, -doubt.stamp
	err = s.Retry(ctx, func(ctx context.Context) error {
		return s.DB.Pipeline(ctx,
			store.Exec(ctx, (*store.Queries).ThreadRestamp, store.ThreadRestampParams{ID: id, Stamp: doubt.Thread.Stamp, NextStamp: fence}),
			func(q *store.Queries) (err error) {
				committed, err = q.ThreadWasSaved(ctx, store.ThreadWasSavedParams{ID: id, Stamp: doubt.stamp, At: doubt.at})
				return err
			},
		)
	})
	if committed {
		return true, doubt.stamp, err
	}
	return false, fence, err
}
