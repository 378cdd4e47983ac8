package session

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/risk"
)

// utterancesPerTurn leaves room in the rate limit for answers and noise, which are not turns.
const utterancesPerTurn = 3

const maxSpokenField = 120

// AdmitUtterance says whether the caller may have speech transcribed now, which costs money whatever it turns out to hold.
func (s *Service) AdmitUtterance(ctx context.Context, caller Caller, locale string) error {
	if paused := caller.paused(); paused != nil {
		return paused.in(locale)
	}
	steps, most := s.requireBudget(ctx, caller, uuid.Nil, 0), s.config.TurnsPerMinute*utterancesPerTurn
	if most > 0 {
		steps = append(steps, store.Exec(ctx, (*store.Queries).RateSpend, store.RateSpendParams{
			AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Kind: "utterance", Most: most, Now: s.config.Now(),
		}))
	}
	ctx, cancel := queryContext(ctx)
	defer cancel()
	err := s.pipeline(ctx, caller.App.ID, steps)
	if errors.Is(err, errOverBudget) {
		return errOverBudget.in(locale)
	}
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
	what := []string{strings.TrimRight(c.Summary, ".。")}
	if c.Needs != risk.Tap && c.Summary == c.Title {
		// With no summary, a person who only listens would agree to arguments that they have not heard.
		for _, field := range c.Fields {
			what = append(what, field.Name+" "+cutText(field.Value, maxSpokenField))
		}
	}
	return strings.TrimSpace(how.in(locale) + " " + strings.Join(what, ", ") + ". " + c.Warning)
}
