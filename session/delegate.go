package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	delegateName = "sayso_delegate"
	// What a delegation gets where the person named no figure. The card shows them like any other.
	defaultDays, defaultPerDay = 30, 5
	maxDelegations             = 100
)

// delegate is high, so only a tap makes a delegation, and no delegation can make another.
func delegate() *builtin {
	b := newBuiltin(registry.Action{
		Name: delegateName, Title: "Let the assistant act without asking", Risk: risk.High, Preview: true,
		Description: "Proposes standing permission to run one delegable action without a card. Use it only when the person offers that, " +
			"and make the scope as narrow as their words allow.",
		Parameters: jsontext.Value(`{"type":"object","required":["action"],"properties":{
			"action":{"type":"string"},
			"scope":{"type":"object","description":"By argument, what it may be. Arguments left out are free.","additionalProperties":{
				"type":"object","additionalProperties":false,"properties":{"const":{},"enum":{"type":"array","items":{},"minItems":1,"maxItems":100},
				"pattern":{"type":"string","maxLength":500},"minimum":{"type":"number"},"maximum":{"type":"number"},"maxLength":{"type":"integer","minimum":0}}}},
			"limit":{"type":"integer","minimum":1,"maximum":100000,"description":"How many times in all."},
			"perDay":{"type":"integer","minimum":1,"maximum":1000},
			"days":{"type":"integer","minimum":1,"maximum":90},
			"total":{"type":"object","description":"The most that a numeric argument may add up to.","required":["argument","max"],"additionalProperties":false,
				"properties":{"argument":{"type":"string"},"max":{"type":"number","minimum":0}}}}}`),
	}, func(r *run, t *thread) bool { return len(r.delegable(t)) > 0 }, (*run).delegate)
	b.preview = (*run).previewDelegation
	return b
}

// delegable returns the actions for which a delegation would spare the speaker a card.
func (r *run) delegable(t *thread) (actions []*registry.Entry) {
	for _, action := range r.caller.App.Live.Delegable() {
		if r.mayDelegate(t, action.Name) {
			actions = append(actions, action)
		}
	}
	return actions
}

func (r *run) mayDelegate(t *thread, name string) bool {
	who := r.speakersAuthority(t)
	who.live.actor.Delegated, who.pinned.actor.Delegated = true, true
	action, decision := r.decideFor(who, t, name, t.Turn.Start)
	return decision.Outcome == risk.Run && action.Effective.Delegable
}

// delegationOf reads a call's arguments as the grant that a tap would give now.
func (r *run) delegationOf(c *call) (grants.Grant, error) {
	var asked struct {
		Action string        `json:"action"`
		Scope  risk.Scope    `json:"scope"`
		Limit  int32         `json:"limit"`
		PerDay int32         `json:"perDay"`
		Days   int32         `json:"days"`
		Total  *grants.Total `json:"total"`
	}
	if err := json.Unmarshal([]byte(c.Arguments), &asked); err != nil {
		return grants.Grant{}, err
	}
	if asked.Action = r.ownName(asked.Action); builtinNamed(asked.Action) != nil || !r.mayDelegate(r.thread, asked.Action) {
		return grants.Grant{}, errors.New("there is no such action that can be delegated: it must be published as delegable, need no tap, and be open to this person")
	}
	action := r.caller.App.Live.Action(asked.Action)
	if err := checkTerms(action, asked.Scope, asked.Total); err != nil {
		return grants.Grant{}, err
	}
	days, perDay, now := cmp.Or(asked.Days, defaultDays), cmp.Or(asked.PerDay, defaultPerDay), r.service.config.Now().UTC()
	g := grants.Grant{ID: newID("grant_"), Kind: grants.Delegation, Action: action.Name, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, int(days))}
	g.Terms = grants.Terms{
		Title: cmp.Or(action.Title, action.Name), Shape: action.Shape, Scope: asked.Scope,
		Limit: cmp.Or(asked.Limit, days*perDay), PerDay: perDay, Total: asked.Total,
	}
	g.Lines = r.thread.plainTerms(g, action)
	return g, nil
}

func (r *run) previewDelegation(ctx context.Context, c *call) (delivery.Preview, error) {
	g, err := r.delegationOf(c)
	if err != nil {
		return delivery.Preview{}, err
	}
	if live, err := grants.Live(ctx, r.service.config.DB, r.caller.Holder(), g.CreatedAt); err != nil || len(live) >= maxDelegations {
		return delivery.Preview{}, fmt.Errorf("a person can have %d grants at once, and theirs could not be counted or are too many: revoke one", maxDelegations)
	}
	locale := r.thread.Locale
	preview := delivery.Preview{Summary: sayDelegate.with(locale, g.Title)}
	for _, line := range g.Lines {
		preview.Fields = append(preview.Fields, delivery.Field(line))
	}
	for _, constraint := range g.Scope {
		if pattern := constraint.Pattern; pattern != "" && (!strings.HasPrefix(pattern, "^") || !strings.HasSuffix(pattern, "$")) {
			preview.Warning = sayLoosePattern.in(locale)
		}
	}
	c.DelegatedShape = g.Shape
	return preview, nil
}

func (r *run) delegate(ctx context.Context, c *call) {
	g, err := r.delegationOf(c)
	if err == nil && g.Shape != c.DelegatedShape {
		err = errors.New("the action has changed since the person was asked")
	}
	if err == nil {
		err = r.endReplaced(ctx, c, g)
	}
	if err != nil {
		r.thread.fail(c, "not_delegable", err.Error())
		return
	}
	r.give(r.thread, c, g)
	r.thread.succeed(c, map[string]any{"grant": g.ID, "action": g.Action, "limit": g.Limit, "perDay": g.PerDay, "expiresAt": g.ExpiresAt})
}

// endReplaced ends the delegations that a new one repeats. Their limits would add up to more than its card said.
func (r *run) endReplaced(ctx context.Context, c *call, g grants.Grant) error {
	live, err := grants.Live(ctx, r.service.config.DB, r.caller.Holder(), g.CreatedAt)
	if err != nil {
		return errors.New("the person's other delegations could not be read")
	}
	for _, old := range live {
		if old.Kind == grants.Delegation && old.Action == g.Action && old.Scope.Equal(g.Scope) {
			r.thread.write(func(ctx context.Context) store.Step { return grants.End(ctx, old.ID, g.CreatedAt) })
			r.thread.events = append(r.thread.events, audit.Event{
				Type: audit.Grant, Call: c.ID, Action: g.Action, Status: "revoked", Detail: audit.Detail{Grant: old.ID, Reason: "Replaced by a new delegation"},
			})
		}
	}
	return nil
}
