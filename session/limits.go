package session

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// spendShards is how many rows share an app's or an org's count, so that its runs seldom wait for each other's commits.
const spendShards = 16

var (
	errOverBudget  = &haltError{code: "budget_spent", says: sayOverBudget, kind: fault.RateLimited}
	errTooManyRuns = fault.New(fault.Unavailable, "too_many_runs", "The assistant is very busy. Try again in a moment.")
)

// spendTurn returns the steps that refuse a turn past the user's rate. Like those of requireBudget,
// they do nothing unless their transaction has given the thread this stamp.
func (s *Service) spendTurn(ctx context.Context, caller Caller, thread uuid.UUID, stamp int64) []store.Step {
	if s.config.TurnsPerMinute == 0 || caller.trial() {
		return nil
	}
	return []store.Step{store.Exec(ctx, (*store.Queries).RateSpend, store.RateSpendParams{
		AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Kind: "turn",
		ThreadID: thread, Stamp: stamp, Most: s.config.TurnsPerMinute, Now: s.config.Now(),
	})}
}

func (s *Service) requireBudget(ctx context.Context, caller Caller, thread uuid.UUID, stamp int64) []store.Step {
	budgets := caller.App.Budgets()
	if budgets.App == 0 && budgets.Org == 0 && budgets.User == 0 {
		return nil
	}
	org, sub := caller.spender()
	return []store.Step{store.Exec(ctx, (*store.Queries).SpendRequireBudget, store.SpendRequireBudgetParams{
		AppID: caller.App.ID, Day: s.today(), Org: org, Sub: sub, ThreadID: thread, Stamp: stamp,
		AppBudget: budgets.App, OrgBudget: budgets.Org, UserBudget: budgets.User,
	})}
}

func (s *Service) spendTokens(ctx context.Context, caller Caller, tokens int64) store.Step {
	org, sub := caller.spender()
	return store.Exec(ctx, (*store.Queries).SpendAdd, store.SpendAddParams{
		AppID: caller.App.ID, Day: s.today(), Org: org, Sub: sub, Shard: rand.Int32N(spendShards), Tokens: tokens,
	})
}

// spender is whose budget pays. A trial must not use up that of the user whom it imagines.
func (c Caller) spender() (org, sub string) {
	if c.trial() {
		return "", "(trial) " + c.triedBy
	}
	return c.User.Org, c.User.Sub
}

// today is the day of budgets, which is UTC's.
func (s *Service) today() time.Time { return s.config.Now().UTC().Truncate(24 * time.Hour) }

// share is one app's part of this node.
type share struct {
	// queries leaves some of the pool free for other apps, however many of this one's are waiting.
	queries chan struct{}
	runs    int
}

func (s *Service) shareOf(app string) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shares[app] == nil {
		s.shares[app] = &share{queries: make(chan struct{}, max(1, s.config.DB.Pool.Stat().MaxConns()*3/4))}
	}
	return s.shares[app]
}

func (s *Service) hasRoomForRun(app string) bool {
	share := s.shareOf(app)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config.RunsPerApp == 0 || share.runs < s.config.RunsPerApp
}

// Runs counts this node's runs at this moment, by app.
func (s *Service) Runs() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := make(map[string]int, len(s.shares))
	for app, share := range s.shares {
		counts[app] = share.runs
	}
	return counts
}
