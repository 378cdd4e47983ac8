package storage

import (
	"context"
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/mask/kept"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// hasKeepers reports whether anything can carry a value from one of the user's threads to another.
func (a Address) hasKeepers() bool {
	return !a.isTrial() && (a.App.Live.Memory || a.App.Live.HasBrief())
}

func (a Address) keptUser(sub string) kept.User {
	return kept.User{App: a.App.ID, Org: a.User.Org, Sub: sub}
}

// maskStoredSteps cover what was stored before the thread knew a value to be sensitive, as when the model first sent it
// in another argument. They take extra reads, but only in the save that learns the value.
func (s *Store) maskStoredSteps(ctx context.Context, at Address, t *thread.Thread) (steps []store.Step, err error) {
	if len(t.NewSensitive) == 0 {
		return nil, nil
	}
	masker, tracked := t.NewSensitive.Masker(), t.WithoutMemories(t.NewSensitive)
	err = s.Retry(ctx, func(ctx context.Context) (err error) {
		var events, activity, notes []store.Step
		if t.HasSavedCalls() {
			if events, err = audit.MaskStored(ctx, s.DB, at.App.ID, t.ID, masker); err != nil {
				return err
			}
			if activity, err = grants.MaskActivity(ctx, s.DB, at.App.ID, t.ID, masker); err != nil {
				return err
			}
		}
		if len(tracked) > 0 && at.hasKeepers() {
			notes, err = kept.Search(ctx, s.DB, at.keptUser(t.Turn.Speaker.Sub), tracked)
		}
		steps = slices.Concat(events, activity, notes)
		return err
	})
	return steps, err
}

// keeperSteps note the sensitive values in the keepers that the save makes. They must come after the steps that store those.
func keeperSteps(ctx context.Context, at Address, t *thread.Thread, masker *mask.Masker) (steps []store.Step) {
	if masker == nil || !at.hasKeepers() {
		return nil
	}
	note := func(sub string, keeper thread.Keeper) {
		if found := t.WithoutMemories(masker.Found(keeper.Text)); len(found) > 0 {
			steps = append(steps, kept.Add(ctx, at.keptUser(sub), keeper.ID, found))
		}
	}
	for _, keeper := range t.Keepers {
		note(at.User.Sub, keeper)
	}
	for _, c := range t.WaitingCalls() {
		if c.CardUnsaved {
			note(c.Speaker, thread.Keeper{ID: c.Card.ID, Text: c.Card.Summary})
		}
	}
	return steps
}
