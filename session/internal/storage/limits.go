package storage

import (
	"context"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// utterancesPerTurn leaves room in the rate of utterances for answers and noise, which are not turns.
const utterancesPerTurn = 3

// limitSteps settle the thread's last model request and reserve for its next. The budget comes before the rate
// here and at the start of a turn, since taking their locks in different orders could deadlock.
func (s *Store) limitSteps(ctx context.Context, at Address, t *thread.Thread, stamp int64) []store.Step {
	steps := []store.Step{s.settle(ctx, at, t, stamp)}
	if t.NeedsBudget {
		steps = append(steps, s.reserveForThread(ctx, at, t, stamp)...)
	}
	if t.SpendsTurn {
		steps = append(steps, s.spendTurn(ctx, at, t.ID, stamp)...)
	}
	return steps
}

// spendTurn returns the steps that refuse a turn past the user's rate. Like those of reserve, they do nothing unless
// their transaction has given the thread this stamp. So they can follow a start of a turn that may not take place.
func (s *Store) spendTurn(ctx context.Context, at Address, id uuid.UUID, stamp int64) []store.Step {
	if s.TurnsPerMinute == 0 || at.isTrial() {
		return nil
	}
	return []store.Step{s.spendRate(ctx, at, store.RateSpendParams{Kind: "turn", ThreadID: id, Stamp: stamp, Most: s.TurnsPerMinute}, "send %d messages")}
}

// spendRate counts one use against a user's rate. Allowed completes the sentence "You can … a minute".
func (s *Store) spendRate(ctx context.Context, at Address, rate store.RateSpendParams, allowed string) store.Step {
	rate.AppID, rate.Org, rate.Sub, rate.Now = at.App.ID, at.User.Org, at.User.Sub, s.Now()
	refusal := fault.New(fault.RateLimited, "rate_limited", "You can "+allowed+" a minute. Wait a moment and try again.", rate.Most)
	return store.NewWrite((*store.Queries).RateSpend, rate).OrElse(refusal)(ctx)
}

// SpendUtterance counts an utterance against its user's rate. It fails if they are past that, or if a budget is spent.
func (s *Store) SpendUtterance(ctx context.Context, at Address) error {
	ctx, cancel := QueryContext(ctx)
	defer cancel()
	steps := s.reserve(ctx, at, store.SpendReserveParams{})
	if most := s.TurnsPerMinute * utterancesPerTurn; most > 0 {
		steps = append(steps, s.spendRate(ctx, at, store.RateSpendParams{Kind: "utterance", Most: most}, "speak %d times"))
	}
	return s.pipeline(ctx, at.App.ID, steps)
}
