package brief

import (
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/risk"
)

const (
	// maxItems bounds each list of a brief, and maxActivity how much of the user's log is read for it.
	maxItems, maxActivity = 10, 500
	day                   = 24 * time.Hour
	expiringSoon          = 3 * day
	// minPattern is how many corrections of one action in a week are worth pointing out.
	minPattern = 2
)

// facts are what Sayso itself knows for a brief.
type facts struct {
	Waiting     []card.Waiting `json:"waitingForThem"`
	Unknown     list           `json:"mayHaveHappened"`
	Done        list           `json:"doneUnderStandingAuthority"`
	Expiring    list           `json:"aboutToExpire"`
	Corrections []*correction  `json:"correctionsThisWeek"`

	// audience is who may see every summary above.
	audience content.Audience
}

// correction counts how often the person undid or declined one action.
type correction struct {
	Action   string `json:"action"`
	Undone   int    `json:"undone,omitzero"`
	Declined int    `json:"declined,omitzero"`
}

type list []string

func (l *list) add(item string) {
	if len(*l) < maxItems {
		*l = append(*l, item)
	}
}

func (a action) gather(ctx context.Context, env *builtin.Env) (facts, error) {
	user, now := env.Holder(), env.Now
	waiting, waitingErr := card.Inbox(ctx, a.db, env.App.ID, env.User, now)
	query := grants.ActivityQuery{Most: maxActivity, Permissions: env.User.Permissions, Revision: env.App.Live.Revision}
	log, logErr := grants.ActivityOf(ctx, a.db, user, query, now)
	held, grantsErr := grants.Live(ctx, a.db, user, now)
	scheduled, routinesErr := routines.Live(ctx, a.db, user, now)

	f := facts{Waiting: waiting}
	for _, w := range waiting {
		f.audience = f.audience.And(w.Audience)
	}
	f.addWeek(log, now)
	for _, g := range held {
		if g.Kind == risk.DelegationGrant && g.ExpiresAt.Sub(now) <= expiringSoon {
			f.Expiring.add("the delegation of: " + g.Title)
		}
	}
	for _, routine := range scheduled {
		if routine.ExpiresAt.Sub(now) <= expiringSoon {
			f.Expiring.add("the routine: " + routine.Instruction)
		}
	}
	return f, errors.Join(waitingErr, logErr, grantsErr, routinesErr)
}

func (f *facts) quote(entry grants.Activity, in *list) {
	in.add(entry.Summary)
	f.audience = f.audience.And(entry.Audience)
}

// addWeek sums up the last seven days of a log that is ordered newest first.
func (f *facts) addWeek(log []grants.Activity, now time.Time) {
	corrections := map[string]*correction{}
	for _, entry := range log {
		age := now.Sub(entry.At)
		if age > 7*day {
			break
		}
		if entry.Status == "unknown" {
			f.quote(entry, &f.Unknown)
		}
		if entry.Grant != "" && entry.Status == "succeeded" && !entry.Undone && age <= day {
			f.quote(entry, &f.Done)
		}
		if !entry.Undone && entry.Status != "declined" {
			continue
		}
		if corrections[entry.Action] == nil {
			corrections[entry.Action] = &correction{Action: entry.Action}
		}
		count := corrections[entry.Action]
		if entry.Undone {
			count.Undone++
		} else {
			count.Declined++
		}
		if count.Undone+count.Declined == minPattern {
			f.Corrections = append(f.Corrections, count)
		}
	}
}
