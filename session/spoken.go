package session

import (
	"context"
	"errors"
	"strings"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/risk"
)

// utterancesPerTurn leaves room in the rate limit for answers and noise, which are not turns.
const utterancesPerTurn = 3

// AdmitUtterance says whether the caller may have speech transcribed now, which costs money whatever it turns out to hold.
func (s *Service) AdmitUtterance(ctx context.Context, caller Caller, locale string) error {
	if paused := caller.paused(); paused != nil {
		return paused.in(locale)
	}
	if s.config.TurnsPerMinute == 0 {
		return nil
	}
	most := s.config.TurnsPerMinute * utterancesPerTurn
	err := s.pipeline(ctx, caller.App.ID, []store.Step{store.Exec(ctx, (*store.Queries).RateSpend, store.RateSpendParams{
		AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Kind: "utterance", Most: most, Now: s.config.Now(),
	})})
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind == fault.RateLimited {
		return fault.New(fault.RateLimited, refusal.Code, "You can speak %d times a minute. Wait a moment and try again.", most)
	}
	return err
}

// Spoken is the card as it is read aloud: first whether a yes will do, then what it is for.
func (c *Card) Spoken(locale string) string {
	how := saySpokenConfirm
	if c.Needs == risk.Tap {
		how = saySpokenTap
	}
	return strings.TrimSpace(how.in(locale) + " " + strings.TrimRight(c.Summary, ".。") + ". " + c.Warning)
}
