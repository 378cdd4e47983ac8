package brief

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/locale"
	"github.com/sayso-dev/sayso/internal/store"
)

var errNotDue = fault.New(fault.Conflict, "brief_not_due", "The daily brief is off, or today's has been given. Ask for it in a message to get one anyway.")

// State is whether a user has the daily brief on, and whether today's is still to be given.
type State struct {
	Enabled bool `json:"enabled"`
	Due     bool `json:"due"`
}

// StateOf returns a user's state, as of the date in the named time zone.
func StateOf(ctx context.Context, db *store.DB, user grants.Holder, zone string, now time.Time) (State, error) {
	rows, err := db.BriefGet(ctx, store.BriefGetParams{AppID: user.App, Org: user.Org, Sub: user.Sub})
	if len(rows) == 0 {
		return State{}, err
	}
	return State{Enabled: rows[0].Enabled, Due: rows[0].Enabled && rows[0].LastDay < localDate(now, zone)}, err
}

// SetEnabled turns a user's daily brief on or off.
func SetEnabled(ctx context.Context, db *store.DB, user grants.Holder, enabled bool) error {
	return db.BriefSetEnabled(ctx, store.BriefSetEnabledParams{AppID: user.App, Org: user.Org, Sub: user.Sub, Enabled: enabled})
}

// claimDay makes the save that starts a daily brief fail if that day's has been given, on any node or device.
func claimDay(env *builtin.Env) store.Write {
	params := store.BriefClaimDayParams{AppID: env.App.ID, Org: env.User.Org, Sub: env.User.Sub, Day: localDate(env.Now, env.TimeZone)}
	return store.NewWrite((*store.Queries).BriefClaimDay, params).OrElse(errNotDue)
}

// releaseDay makes a brief that could not be written due again.
func releaseDay(env *builtin.Env) store.Write {
	params := store.BriefReleaseDayParams{AppID: env.App.ID, Org: env.User.Org, Sub: env.User.Sub, Day: localDate(env.Now, env.TimeZone)}
	return store.NewWrite((*store.Queries).BriefReleaseDay, params)
}

func localDate(now time.Time, zone string) string {
	return now.In(locale.Zone(zone)).Format(time.DateOnly)
}
