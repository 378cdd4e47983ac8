package oversight

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/risk"
)

// Grant is a user's live step-up or delegation.
type Grant struct {
	Holder
	grants.Grant
}

func (g Grant) cursor() audit.Cursor { return audit.Cursor{At: g.ExpiresAt, ID: g.ID} }

func (g Grant) matches(q Query) bool {
	hasUsesLeft := g.Kind == risk.StepUpGrant || g.Uses < g.Limit
	return filterMatches(q.Org, g.Org) && filterMatches(q.Action, g.Action) && hasUsesLeft
}

// masked changes the grant's scope and lines in place.
func (g Grant) masked(m *mask.Masker) Grant {
	for name, c := range g.Scope {
		c.Const, c.Pattern, c.Minimum, c.Maximum = m.JSON(c.Const), m.Text(c.Pattern), m.JSON(c.Minimum), m.JSON(c.Maximum)
		for i, choice := range c.Enum {
			c.Enum[i] = m.JSON(choice)
		}
		g.Scope[name] = c
	}
	for i, line := range g.Lines {
		g.Lines[i].Value = m.Text(line.Value)
	}
	return g
}

// Grants lists the grants that are not revoked, expired or used up. The last to expire comes first.
func Grants(ctx context.Context, db *store.DB, q Query) (Page[Grant], error) {
	return maskedPage(ctx, db, q, func(q Query, most int32) ([]Grant, error) {
		rows, err := db.OversightGrants(ctx, store.OversightGrantsParams{
			AppID: q.App, Sub: q.Sub, Action: q.Action, Now: q.Now, Before: q.From.Before(), BeforeID: q.From.ID, Most: most,
		})
		list := make([]Grant, len(rows))
		for i, row := range rows {
			g := grants.Grant{
				ID: row.ID, Kind: risk.GrantKind(row.Kind), Action: row.Action, Uses: row.Uses, UsesToday: row.UsesToday,
				CreatedAt: row.CreatedAt.UTC(), ExpiresAt: row.ExpiresAt.UTC(),
			}
			if err := json.Unmarshal(row.Terms, &g.Terms); err != nil {
				return nil, err
			}
			if !q.Private {
				g.Scope, g.Lines, g.Total = nil, nil, nil
			}
			if g.Total != nil {
				g.Spent = jsontext.Value(row.Total)
			}
			list[i] = Grant{Holder{row.Org, row.Sub}, g}
		}
		return list, err
	})
}

// Routine is a user's routine.
type Routine struct {
	Holder
	routines.Routine
}

func (r Routine) cursor() audit.Cursor { return audit.Cursor{At: r.ExpiresAt, ID: r.ID} }

func (r Routine) matches(q Query) bool {
	actionMatches := q.Action == "" || slices.Contains(r.Actions, q.Action)
	return filterMatches(q.Org, r.Org) && actionMatches
}

func (r Routine) masked(m *mask.Masker) Routine {
	r.Instruction = m.Text(r.Instruction)
	return r
}

// Routines lists the routines that have not expired. The last to expire comes first. The action filter matches a
// routine that may use that action.
func Routines(ctx context.Context, db *store.DB, q Query) (Page[Routine], error) {
	return maskedPage(ctx, db, q, func(q Query, most int32) ([]Routine, error) {
		all, err := routines.Decode(db.OversightRoutines(ctx, store.OversightRoutinesParams{
			AppID: q.App, Sub: q.Sub, Now: q.Now, Before: q.From.Before(), BeforeID: q.From.ID, Most: most,
		}))
		list := make([]Routine, len(all))
		for i, routine := range all {
			if !q.Private {
				routine.Instruction = ""
			}
			list[i] = Routine{Holder{routine.Holder.Org, routine.Holder.Sub}, routine}
		}
		return list, err
	})
}

// Use is a call that ran under a grant.
type Use struct {
	Holder
	grants.Activity
}

func (u Use) cursor() audit.Cursor { return audit.Cursor{At: u.At, ID: u.Call} }

func (u Use) matches(q Query) bool {
	return filterMatches(q.Org, u.Org) && filterMatches(q.Action, u.Action) && filterMatches(q.Grant, u.Grant)
}

// Activity lists the calls that ran under grants, newest first.
func Activity(ctx context.Context, db *store.DB, q Query) (Page[Use], error) {
	return page(q, func(q Query, most int32) ([]Use, error) {
		rows, err := db.OversightActivity(ctx, store.OversightActivityParams{
			AppID: q.App, Sub: q.Sub, Action: q.Action, Now: q.Now, Before: q.From.Before(), BeforeID: q.From.ID, Most: most,
		})
		list := make([]Use, len(rows))
		for i, row := range rows {
			use := grants.Activity{
				Call: row.CallID, Thread: row.Thread, Action: row.Action, Summary: row.Summary, Status: row.Status, At: row.At.UTC(),
				Grant: row.GrantID, GrantKind: risk.GrantKind(row.GrantKind), GrantLive: row.GrantLive, Undone: row.Undone,
			}
			if err := json.Unmarshal(row.Provenance, &use.Provenance); err != nil {
				return nil, err
			}
			if !q.Private {
				use.Summary, use.Provenance = "", use.Provenance.WithoutWords()
			}
			list[i] = Use{Holder{row.Org, row.Sub}, use}
		}
		return list, err
	})
}
