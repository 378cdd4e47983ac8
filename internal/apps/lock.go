package apps

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/store"
)

const (
	// changeTimeLimit bounds a change, with its wait for the lock. It outlasts the locks of a node that is cut off.
	changeTimeLimit = 12 * time.Second
	// lockWait is how long a change stays in the queue for the lock before it asks again. Without it, each waiting
	// change of a node that was cut off would get the lock in turn, and keep it for store.StallTimeLimit.
	lockWait   = 2 * time.Second
	retryPause = 100 * time.Millisecond
)

// change runs edit in a transaction that holds the app's exclusive lock. Once it has returned, no run on any node
// can save anything that was decided under the old version.
func (s *Service) change(ctx context.Context, id string, edit func(*store.Queries, *App) error) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeLimit)
	defer cancel()
	for ; ; time.Sleep(retryPause) {
		// Once edit has run, its commit may have gone through unanswered, so only the caller may repeat it.
		edited, err := s.tryChange(store.Attempt(ctx), id, edit)
		if edited || !store.IsTransient(err) || ctx.Err() != nil {
			return err
		}
	}
}

func (s *Service) tryChange(ctx context.Context, id string, edit func(*store.Queries, *App) error) (edited bool, err error) {
	// A large registry is slow to compile, so that is done before the lock is taken.
	if _, err := s.Get(ctx, id); err != nil {
		return false, err
	}
	err = pgx.BeginFunc(ctx, s.DB.Pool, func(tx pgx.Tx) error {
		q := s.DB.WithTx(tx)
		lock := store.AppLockParams{ID: id, IdleLimit: store.StallTimeLimit.String(), WaitLimit: lockWait.String()}
		if err := q.AppLock(ctx, lock); err != nil {
			return err
		}
		app, err := s.read(ctx, q, id)
		if err != nil {
			return err
		}
		edited = true
		return edit(q, app)
	})
	return edited, err
}
