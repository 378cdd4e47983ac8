// Package schedule lets the model propose a routine: something to do for the person again and again.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	maxRoutines = 20
	defaultDays = 90
)

type action struct{ db *store.DB }

// Action returns the built-in. Its risk is high, so only a tap makes a routine.
func Action(db *store.DB) *builtin.Action {
	return &builtin.Action{
		Definition: registry.Action{
			Name: "sayso_schedule", Risk: risk.High, Preview: true,
			Description: "Proposes something to do for the person again and again, on a schedule in their own time zone. Use it only when they ask for that.",
			Parameters: jsontext.Value(`{"type":"object","required":["schedule","instruction","actions"],"properties":{
				"schedule":{"type":"string","maxLength":100,"description":"Five cron fields, the first a single minute. Fridays at four is 0 16 * * 5. If both day fields are set, either is enough."},
				"instruction":{"type":"string","minLength":1,"maxLength":2000,"description":"What to do each time, complete in itself."},
				"actions":{"type":"array","maxItems":20,"uniqueItems":true,"items":{"type":"string"},"description":"The only actions that it may use."},
				"days":{"type":"integer","minimum":1,"maximum":90,"description":"How long it lasts."}}}`),
		},
		CardTitle: sentence.RoutineTitle,
		Available: func(env *builtin.Env) bool { return env.App.Live.Routines },
		Preview:   action{db}.preview,
		Execute:   execute,
	}
}

// routineOf reads a call's arguments as the routine that a tap would make now. It also returns the titles of the routine's actions.
func routineOf(env *builtin.Env, arguments jsontext.Value) (routine routines.Routine, titles []string, err error) {
	asked := builtin.Arguments[struct {
		routines.Terms
		Days int `json:"days"`
	}](arguments)
	asked.TimeZone, asked.Assistant, asked.Locale = env.Zone().String(), env.Assistants[0], env.Locale
	for i, name := range asked.Actions {
		action, decision := env.Decide(name)
		if decision.Outcome == risk.Deny || action.Kind == registry.Client {
			return routine, nil, fmt.Errorf("there is no action %q that a routine can use", name)
		}
		asked.Actions[i], titles = action.Name, append(titles, card.TitleOf(action))
	}
	now := env.Now.UTC()
	expiresAt := now.AddDate(0, 0, cmp.Or(asked.Days, defaultDays))
	if first, err := asked.Next(now); err != nil || !first.Before(expiresAt) {
		return routine, nil, cmp.Or(err, errors.New("the routine would expire before it is first due"))
	}
	return routines.Routine{ID: id.New("routine_"), Terms: asked.Terms, Holder: env.Holder(), CreatedAt: now, ExpiresAt: expiresAt}, titles, nil
}

func (a action) preview(ctx context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
	routine, titles, err := routineOf(env, call.Arguments)
	if err != nil {
		return builtin.Rejected(err)
	}
	live, err := routines.Live(ctx, a.db, routine.Holder, env.Now)
	if err != nil {
		return executor.Broken("routines_unavailable", "The person's routines could not be counted.", err)
	}
	if len(live) >= maxRoutines {
		return builtin.Rejected(fmt.Errorf("a person can have %d routines, and theirs are too many: delete one", maxRoutines))
	}
	var times []string
	for _, due := range routine.Upcoming(routine.CreatedAt) {
		times = append(times, due.Format("Mon 2006-01-02 15:04"))
	}
	return builtin.Previewed(delivery.Preview{Summary: sentence.Routine.With(env.Locale, routine.Instruction), Fields: delivery.Fields{
		{Name: sentence.When.In(env.Locale), Value: strings.Join(times, ", ") + ", … (" + routine.TimeZone + ")"},
		{Name: sentence.MayUse.In(env.Locale), Value: cmp.Or(strings.Join(titles, ", "), "–")},
		{Name: sentence.Until.In(env.Locale), Value: routine.ExpiresAt.In(env.Zone()).Format(time.DateOnly)},
	}})
}

func execute(_ context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
	routine, _, err := routineOf(env, call.Arguments)
	if err != nil {
		return executor.Failure("not_scheduled", err.Error())
	}
	first, _ := routine.Next(routine.CreatedAt) // routineOf has checked the schedule.
	outcome := executor.Success(map[string]any{"routine": routine.ID, "firstDue": first, "expiresAt": routine.ExpiresAt})
	outcome.Writes, outcome.Carrier = []store.Write{routines.Insert(routine)}, routine.ID
	outcome.Events = []audit.Event{{Type: audit.Grant, Call: call.ID, Status: "routine_made", Detail: audit.Detail{Grant: routine.ID, Method: risk.Tapped}}}
	return outcome
}
