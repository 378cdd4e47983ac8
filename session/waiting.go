package session

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
)

const maxWaiting = 20

// Waiting is a card of the caller's that is open.
type Waiting struct {
	Thread    string    `json:"thread"`
	Summary   string    `json:"summary"`
	Routine   bool      `json:"routine,omitzero" doc:"A routine left it."`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Waiting returns the cards that wait for the caller, over all their threads.
func (s *Service) Waiting(ctx context.Context, caller Caller) (all []Waiting, err error) {
	now := s.config.Now()
	keys, err := s.config.DB.ThreadListUnsettled(ctx, store.ThreadListUnsettledParams{
		AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Shared: caller.User.SharedThreads, Since: now.Add(-routineCardLifetime), Most: maxWaiting,
	})
	for _, key := range keys {
		t, err := s.read(ctx, caller, reading{key: key})
		if err != nil {
			return nil, err
		}
		if !t.focusOn(caller.User.Sub) {
			continue
		}
		if c := t.callThatIs(waiting); c != nil && now.Before(c.Card.ExpiresAt) {
			all = append(all, Waiting{Thread: key, Summary: c.Card.Summary, Routine: t.Turn.Routine != nil, ExpiresAt: c.Card.ExpiresAt})
		}
	}
	return all, err
}
