package apps

import (
	"bytes"
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// Override sets or resets settings of one action, and returns the revision that is then live.
// What it tightens holds on every node from the moment it returns.
func (s *Service) Override(ctx context.Context, id string, change registry.Change) (*Revision, error) {
	change.At = s.Now().UTC()
	var number int32
	err := s.change(ctx, id, func(q *store.Queries, app *App) (err error) {
		number = app.Live.Number
		next := app.Live.successor()
		if next.Overrides, err = next.Overrides.Apply(next.Manifest, change); err != nil {
			return overrideFault(err)
		}
		if bytes.Equal(store.Document(next.Overrides), store.Document(app.Live.Overrides)) {
			return nil
		}
		number = next.Number
		if err := storeRevision(ctx, q, id, next); err != nil {
			return err
		}
		return audit.Record(ctx, id, audit.Event{
			At: change.At, Type: audit.Override, Actor: change.By, Action: change.Action,
			Detail: audit.Detail{Revision: number, Reason: change.Reason, Change: store.Document(change.Values)},
		})(q)
	})
	if err != nil {
		return nil, err
	}
	return s.revision(ctx, s.DB.Queries, id, number)
}

func overrideFault(err error) error {
	switch {
	case errors.Is(err, registry.ErrUnknownAction):
		return fault.New(fault.NotFound, "action_not_found", "%v", err)
	case errors.Is(err, registry.ErrReasonRequired):
		return fault.New(fault.Invalid, "reason_required", "%v", err)
	case errors.Is(err, registry.ErrLocked):
		return fault.New(fault.Invalid, "action_locked", "%v", err)
	default:
		return fault.New(fault.Invalid, "override_invalid", "%v", err)
	}
}
