package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	maxRoutines = 20
	routineDays = 90
)

// schedule is high, so only a tap makes a routine.
func schedule() *builtin {
	b := newBuiltin(registry.Action{
		Name: "sayso_schedule", Title: "Set up a routine", Risk: risk.High, Preview: true,
		Description: "Proposes something to do for the person again and again, on a schedule in their own time zone. Use it only when they ask for that.",
		Parameters: jsontext.Value(`{"type":"object","required":["schedule","instruction","actions"],"properties":{
			"schedule":{"type":"string","maxLength":100,"description":"Five cron fields, the first a single minute. Fridays at four is 0 16 * * 5."},
			"instruction":{"type":"string","minLength":1,"maxLength":2000,"description":"What to do each time, complete in itself."},
			"actions":{"type":"array","maxItems":20,"uniqueItems":true,"items":{"type":"string"},"description":"The only actions that it may use."},
			"days":{"type":"integer","minimum":1,"maximum":90,"description":"How long it lasts."}}}`),
	}, func(r *run, _ *thread) bool { return r.caller.App.Live.Routines }, (*run).schedule)
	b.preview = (*run).previewRoutine
	return b
}

// routineOf reads a call's arguments as the routine that a tap would make now, and returns its actions' titles.
func (r *run) routineOf(c *call) (routine routines.Routine, titles []string, err error) {
	t, now := r.thread, r.service.config.Now().UTC()
	var asked struct {
		routines.Terms
		Days int `json:"days"`
	}
	if err := json.Unmarshal([]byte(c.Arguments), &asked); err != nil {
		return routine, nil, err
	}
	asked.TimeZone, asked.Assistant, asked.Locale = timeZone(t.Turn.Page.TimeZone).String(), t.Turn.Assistant, t.Locale
	for i, name := range asked.Actions {
		action, decision := r.decide(t, r.ownName(name), t.Turn.Start)
		if decision.Outcome == risk.Deny || action.Kind == registry.Client || builtinNamed(action.Name) != nil {
			return routine, nil, fmt.Errorf("there is no action %q that a routine can use", name)
		}
		asked.Actions[i], titles = action.Name, append(titles, cmp.Or(action.Title, action.Name))
	}
	expiresAt := now.AddDate(0, 0, cmp.Or(asked.Days, routineDays))
	if first, err := asked.Next(now); err != nil || !first.Before(expiresAt) {
		return routine, nil, cmp.Or(err, errors.New("the routine would expire before it is first due"))
	}
	return routines.Routine{ID: newID("routine_"), Terms: asked.Terms, Holder: r.caller.Holder(), CreatedAt: now, ExpiresAt: expiresAt}, titles, nil
}

func (r *run) previewRoutine(ctx context.Context, c *call) (delivery.Preview, error) {
	routine, titles, err := r.routineOf(c)
	if err != nil {
		return delivery.Preview{}, err
	}
	if live, err := routines.Live(ctx, r.service.config.DB, routine.Holder, routine.CreatedAt); err != nil || len(live) >= maxRoutines {
		return delivery.Preview{}, fmt.Errorf("a person can have %d routines, and theirs could not be counted or are too many: delete one", maxRoutines)
	}
	var times []string
	for _, due := range routine.Upcoming(routine.CreatedAt) {
		times = append(times, due.Format("Mon 2006-01-02 15:04"))
	}
	locale := r.thread.Locale
	return delivery.Preview{Summary: sayRoutine.with(locale, routine.Instruction), Fields: delivery.Fields{
		{Name: sayWhen.in(locale), Value: strings.Join(times, ", ") + ", … (" + routine.TimeZone + ")"},
		{Name: sayMayUse.in(locale), Value: cmp.Or(strings.Join(titles, ", "), "–")},
		{Name: sayUntil.in(locale), Value: routine.ExpiresAt.In(timeZone(routine.TimeZone)).Format(time.DateOnly)},
	}}, nil
}

func (r *run) schedule(_ context.Context, c *call) {
	t := r.thread
	routine, _, err := r.routineOf(c)
	if err != nil {
		t.fail(c, "not_scheduled", err.Error())
		return
	}
	t.write(func(ctx context.Context) store.Step { return routines.Insert(ctx, routine) })
	t.events = append(t.events, audit.Event{Type: audit.Grant, Call: c.ID, Status: "routine_made", Detail: audit.Detail{Grant: routine.ID, Method: risk.Tapped}})
	first, _ := routine.Next(routine.CreatedAt)
	t.succeed(c, map[string]any{"routine": routine.ID, "firstDue": first, "expiresAt": routine.ExpiresAt})
}
