package session

import (
	"cmp"
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
)

// noteworthy reports whether a call belongs in its user's activity log.
func (c *call) noteworthy() bool {
	return c.Grant != "" || c.Status == unknown || c.Status == declined || c.Undoes != "" && c.started()
}

func (t *thread) activityStep(ctx context.Context, caller Caller, c *call, now time.Time) store.Step {
	row := store.ActivitySaveParams{
		CallID: c.ID, AppID: caller.App.ID, Org: caller.User.Org, Sub: cmp.Or(c.By, c.Speaker), Thread: t.key, Action: c.Action,
		Summary: cmp.Or(c.Summary, c.Card.Title), Status: string(c.Status), GrantID: c.Grant, Provenance: store.Document(c.Provenance), Undoes: c.Undoes, At: now,
	}
	if c.Undo != nil {
		row.UndoUntil = c.Undo.ExpiresAt
	}
	return store.Exec(ctx, (*store.Queries).ActivitySave, row)
}
