// Package routines keeps the schedules that people have approved, and says which are due.
package routines

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/store"
)

// claimTime is how long a node has to start a routine before another may. It is also the pause before a further try.
const claimTime = 2 * time.Minute

var errNoRoutine = fault.New(fault.NotFound, "routine_not_found", "There is no such routine. It may have expired or been deleted.")

// Routine is work that a person has scheduled by a tap.
type Routine struct {
	ID string `json:"id"`
	Terms
	Paused    bool      `json:"paused"`
	NextAt    time.Time `json:"nextAt,omitzero"`
	LastRun   *Run      `json:"lastRun,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`

	Holder grants.Holder `json:"-"`
}

// Terms are what the person approved. They never change.
type Terms struct {
	Schedule
	Instruction string   `json:"instruction"`
	Actions     []string `json:"actions"`
	Assistant   string   `json:"assistant,omitempty"`
	Locale      string   `json:"locale,omitempty"`
}

// Upcoming returns the next three times after now, in the user's zone. Few people read cron, and everyone can read those.
func (r Routine) Upcoming(now time.Time) (times []time.Time) {
	for due, err := r.Next(now); err == nil && len(times) < 3 && due.Before(r.ExpiresAt) && !r.Paused; due, err = r.Next(due) {
		times = append(times, due)
	}
	return times
}

// Decode reads rows of the routines table.
func Decode(rows []store.Routine, err error) ([]Routine, error) {
	all := make([]Routine, len(rows))
	for i, row := range rows {
		all[i] = Routine{
			ID: row.ID, Paused: row.Paused, NextAt: row.NextAt.Time.UTC(), CreatedAt: row.CreatedAt.UTC(), ExpiresAt: row.ExpiresAt.UTC(),
			Holder: grants.Holder{App: row.AppID, Org: row.Org, Sub: row.Sub},
		}
		if err := json.Unmarshal(row.Terms, &all[i].Terms); err != nil {
			return nil, err
		}
		all[i].BothDays = row.BothDays
		if row.LastRun != nil {
			if err := json.Unmarshal(row.LastRun, &all[i].LastRun); err != nil {
				return nil, err
			}
		}
	}
	return all, err
}

// dueAfter returns the first due time after a moment, or NULL if the routine expires first.
func (r *Routine) dueAfter(moment time.Time) pgtype.Timestamptz {
	next, err := r.Next(moment)
	return pgtype.Timestamptz{Time: next, Valid: err == nil && next.Before(r.ExpiresAt)}
}

// Insert returns the write that stores a new routine.
func Insert(r Routine) store.Write {
	return store.NewWrite((*store.Queries).RoutineInsert, store.RoutineInsertParams{
		ID: r.ID, AppID: r.Holder.App, Org: r.Holder.Org, Sub: r.Holder.Sub, Terms: store.Document(r.Terms),
		NextAt: r.dueAfter(r.CreatedAt), CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
	})
}

// CodeEnded is the code of a failure that ErrEnded caused.
const CodeEnded = "routine_ended"

// ErrEnded means that a routine was paused, deleted or expired while its turn was under way or its card was open.
var ErrEnded = errors.New("the routine has ended")

// RequireLive returns a write that changes nothing, and fails with ErrEnded unless the routine is still live.
func RequireLive(id string, now time.Time) store.Write {
	return store.NewWrite((*store.Queries).RoutineRequireLive, store.RoutineRequireLiveParams{ID: id, Now: now}).OrElse(ErrEnded)
}

// Live returns a user's routines that have not expired, oldest first.
func Live(ctx context.Context, db *store.DB, user grants.Holder, now time.Time) ([]Routine, error) {
	return Decode(db.RoutineListLive(ctx, store.RoutineListLiveParams{AppID: user.App, Org: user.Org, Sub: user.Sub, Now: now}))
}

// ClaimDue returns routines whose time has come, and keeps other nodes from them for a while. It leaves out those of exceptApps.
func ClaimDue(ctx context.Context, db *store.DB, now time.Time, most int32, exceptApps []string) ([]Routine, error) {
	return Decode(db.RoutineClaimDue(ctx, store.RoutineClaimDueParams{Now: now, Claim: claimTime, Most: most, ExceptApps: exceptApps}))
}

// SetPaused pauses or resumes one of a user's routines. Times that pass during a pause are left out.
func SetPaused(ctx context.Context, db *store.DB, user grants.Holder, id string, paused bool, now time.Time) error {
	live, err := Live(ctx, db, user, now)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(live, func(r Routine) bool { return r.ID == id })
	if i < 0 {
		return errNoRoutine
	}
	return db.RoutineSetPaused(ctx, store.RoutineSetPausedParams{ID: id, Paused: paused, NextAt: live[i].dueAfter(now)})
}

// Delete ends a routine. A user with no Sub stands for any user of the app.
func Delete(ctx context.Context, db *store.DB, user grants.Holder, id, by string, now time.Time) error {
	return pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
		q := db.WithTx(tx)
		deleted, err := q.RoutineDelete(ctx, store.RoutineDeleteParams{ID: store.Text(id), AppID: user.App, Org: user.Org, Sub: user.Sub})
		if errors.Is(err, pgx.ErrNoRows) {
			return errNoRoutine
		} else if err != nil {
			return err
		}
		return audit.Record(ctx, user.App, audit.Event{
			At: now, Type: audit.Grant, Actor: by, Org: deleted.Org, Status: "routine_deleted", Detail: audit.Detail{Grant: id, Holder: deleted.Sub},
			ByOperator: user.Sub == "",
		})(q)
	})
}
