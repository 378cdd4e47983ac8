package session

import (
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	briefName = "sayso_brief"
	// maxBriefActions bounds the backend calls of one brief, and maxBriefItems each of its lists.
	maxBriefActions, maxBriefItems = 10, 10
	expiringSoon                   = 3 * 24 * time.Hour
	// minPattern is how many corrections of one action in a week are worth pointing out.
	minPattern = 2

	briefPrompt = `Now write the person's brief from the results above, as one short paragraph. Leave out what is empty. Point out any pattern in their corrections, and act on nothing.`
)

var errBriefNotDue = fault.New(fault.Conflict, "brief_not_due", "The daily brief is off, or today's has been given. Ask for it in a message to get one anyway.")

func brief() *builtin {
	return newBuiltin(registry.Action{
		Name: briefName, Title: "Your brief", Risk: risk.Low,
		Description: "Gathers the person's brief: what waits for them, and what was done on their behalf. Use it when they ask for their brief or for a catch-up.",
	}, func(r *run, t *thread) bool {
		return r.caller.App.Live.HasBrief() && !t.shared && !t.Turn.Direct && len(t.Turn.Tasks) == 0 && !r.caller.trial()
	}, (*run).brief)
}

// briefFacts are what Sayso itself knows for a brief.
type briefFacts struct {
	Waiting     []Waiting     `json:"waitingForThem"`
	Unknown     []string      `json:"mayHaveHappened"`
	Done        []string      `json:"doneUnderStandingAuthority"`
	Expiring    []string      `json:"aboutToExpire"`
	Corrections []*correction `json:"correctionsThisWeek"`
}

type correction struct {
	Action   string `json:"action"`
	Undone   int    `json:"undone,omitzero"`
	Declined int    `json:"declined,omitzero"`
}

// brief gathers the facts and proposes the app's brief actions. From then on the turn can run nothing else.
func (r *run) brief(ctx context.Context, c *call) {
	t := r.thread
	facts, err := r.service.briefFacts(ctx, r.caller)
	if err != nil {
		t.fail(c, "brief_unavailable", "The brief could not be gathered.")
		return
	}
	t.succeed(c, facts)
	for i := range callsOf(c.reply, t.calls) {
		if later := &callsOf(c.reply, t.calls)[i]; later.unstarted() {
			t.withdraw(later, string(briefOnlyReads))
		}
	}
	var calls []call
	for _, action := range r.pinned.Actions() {
		if !action.Brief || len(calls) == maxBriefActions {
			continue
		}
		if _, decision := r.decide(t, action.Name, t.length); decision.Outcome == risk.Run {
			calls = append(calls, call{ModelName: action.Name, Arguments: "{}"})
		}
	}
	t.Turn.BriefReply = t.length
	r.propose(t, message{Role: fromModel}, calls...)
}

func (s *Service) briefFacts(ctx context.Context, caller Caller) (facts briefFacts, err error) {
	db, user, now := s.config.DB, caller.Holder(), s.config.Now()
	waiting, waitingErr := s.Waiting(ctx, caller)
	log, logErr := grants.ActivityOf(ctx, db, user, grants.ActivityQuery{Most: 500}, now)
	live, grantsErr := grants.Live(ctx, db, user, now)
	scheduled, routinesErr := routines.Live(ctx, db, user, now)
	add := func(list *[]string, applies bool, item string) {
		if applies && len(*list) < maxBriefItems {
			*list = append(*list, item)
		}
	}

	facts.Waiting = waiting
	corrections := map[string]*correction{}
	for _, entry := range log {
		age := now.Sub(entry.At)
		if age > 7*24*time.Hour {
			break
		}
		add(&facts.Unknown, entry.Status == string(unknown), entry.Summary)
		add(&facts.Done, entry.Grant != "" && entry.Status == string(succeeded) && !entry.Undone && age <= 24*time.Hour, entry.Summary)
		if !entry.Undone && entry.Status != string(declined) {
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
			facts.Corrections = append(facts.Corrections, count)
		}
	}
	for _, g := range live {
		add(&facts.Expiring, g.Kind == grants.Delegation && g.ExpiresAt.Sub(now) <= expiringSoon, "the delegation of: "+g.Title)
	}
	for _, routine := range scheduled {
		add(&facts.Expiring, routine.ExpiresAt.Sub(now) <= expiringSoon, "the routine: "+routine.Instruction)
	}
	return facts, errors.Join(waitingErr, logErr, grantsErr, routinesErr)
}

// BriefState is whether a user has the daily brief on, and whether today's is still to be given.
type BriefState struct {
	Enabled bool `json:"enabled"`
	Due     bool `json:"due"`
}

// Brief returns the caller's, as of the date in their time zone.
func (s *Service) Brief(ctx context.Context, caller Caller, zone string) (BriefState, error) {
	rows, err := s.config.DB.BriefGet(ctx, store.BriefGetParams{AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub})
	if len(rows) == 0 {
		return BriefState{}, err
	}
	return BriefState{Enabled: rows[0].Enabled, Due: rows[0].Enabled && rows[0].LastDay < s.localDate(zone)}, err
}

// SetBrief turns the caller's daily brief on or off.
func (s *Service) SetBrief(ctx context.Context, caller Caller, enabled bool) error {
	return s.config.DB.BriefSetEnabled(ctx, store.BriefSetEnabledParams{AppID: caller.App.ID, Org: caller.User.Org, Sub: caller.User.Sub, Enabled: enabled})
}

func (s *Service) localDate(zone string) string {
	return s.config.Now().In(timeZone(zone)).Format(time.DateOnly)
}

// claimBriefDay has the save that starts a daily brief fail if that day's has been given, on any node or device.
func (r *run) claimBriefDay(t *thread) {
	user, day := r.caller.Holder(), r.service.localDate(t.Turn.Page.TimeZone)
	t.write(func(ctx context.Context) store.Step {
		return store.Exec(ctx, (*store.Queries).BriefClaimDay, store.BriefClaimDayParams{AppID: user.App, Org: user.Org, Sub: user.Sub, Day: day})
	})
}
