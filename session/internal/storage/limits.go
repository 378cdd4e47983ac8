package storage

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

const (
	// spendShards is how many rows share an app's or an org's count of tokens, so that its runs seldom wait for each other's commits.
	spendShards = 16
	// utterancesPerTurn leaves room in the rate of utterances for answers and noise, which are not turns.
	utterancesPerTurn = 3
)

func (s *Store) limitSteps(ctx context.Context, at Address, t *thread.Thread, stamp int64) (steps []store.Step) {
	if t.Tokens > 0 {
		org, sub := at.spender()
		steps = append(steps, store.Exec(ctx, (*store.Queries).SpendAdd, store.SpendAddParams{
			AppID: at.App.ID, Day: s.today(), Org: org, Sub: sub, Shard: rand.Int32N(spendShards), Tokens: t.Tokens,
		}))
	}
	if t.SpendsTurn {
		steps = append(steps, s.spendTurn(ctx, at, t.ID, stamp)...)
	}
	if t.NeedsBudget {
		steps = append(steps, s.requireBudget(ctx, at, t.ID, stamp)...)
	}
	return steps
}

// spendTurn returns the steps that refuse a turn past the user's rate. Like those of requireBudget, they do nothing unless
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

func (s *Store) requireBudget(ctx context.Context, at Address, id uuid.UUID, stamp int64) []store.Step {
	budgets := at.App.Budgets()
	if budgets.App == 0 && budgets.Org == 0 && budgets.User == 0 {
		return nil
	}
	org, sub := at.spender()
	return []store.Step{store.NewWrite((*store.Queries).SpendRequireBudget, store.SpendRequireBudgetParams{
		AppID: at.App.ID, Day: s.today(), Org: org, Sub: sub, ThreadID: id, Stamp: stamp,
		AppBudget: budgets.App, OrgBudget: budgets.Org, UserBudget: budgets.User,
	}).OrElse(ErrOverBudget)(ctx)}
}

// SpendUtterance counts an utterance against its user's rate. It fails if they are past that, or if a budget is spent.
func (s *Store) SpendUtterance(ctx context.Context, at Address) error {
	ctx, cancel := QueryContext(ctx)
	defer cancel()
	steps := s.requireBudget(ctx, at, uuid.Nil, 0)
	if most := s.TurnsPerMinute * utterancesPerTurn; most > 0 {
		steps = append(steps, s.spendRate(ctx, at, store.RateSpendParams{Kind: "utterance", Most: most}, "speak %d times"))
	}
	return s.pipeline(ctx, at.App.ID, steps)
}

// spender is whose budget pays. A trial must not use up that of the user whom it imagines.
func (a Address) spender() (org, sub string) {
	if a.isTrial() {
		return "", "(trial) " + a.TriedBy
	}
	return a.User.Org, a.User.Sub
}

// today is the day that budgets count, which is UTC's.
func (s *Store) today() time.Time { return s.Now().UTC().Truncate(24 * time.Hour) }
