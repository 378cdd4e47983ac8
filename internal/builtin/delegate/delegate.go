// Package delegate lets the model propose a delegation: permission to run one action without a card, within limits.
package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	// These apply where the person named no figure. The card shows them like any other term.
	defaultDays, defaultPerDay = 30, 5
	maxGrants                  = 100
)

type action struct{ db *store.DB }

// Action returns the built-in. Its risk is high, so only a tap makes a delegation, and no delegation can make another.
func Action(db *store.DB) *builtin.Action {
	return &builtin.Action{
		Definition: registry.Action{
			Name: "sayso_delegate", Risk: risk.High, Preview: true,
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
		},
		CardTitle: sentence.DelegateTitle,
		Available: func(env *builtin.Env) bool { return len(delegable(env)) > 0 },
		Preview:   action{db}.preview,
		Execute:   action{db}.execute,
		Quotes:    quotes,
		Instructions: func(env *builtin.Env) []string {
			return []string{"These actions are delegable: " + strings.Join(delegable(env), ", ") + "."}
		},
	}
}

// delegable names the actions for which a delegation would spare the user a card.
func delegable(env *builtin.Env) (names []string) {
	for _, action := range env.App.Live.Delegable() {
		if _, decision := env.Decide(action.Name); decision.Delegable {
			names = append(names, action.Name)
		}
	}
	return names
}

// grantOf reads a call's arguments as the grant that a tap would give now.
func grantOf(env *builtin.Env, arguments jsontext.Value) (grants.Grant, error) {
	var asked struct {
		Action string        `json:"action"`
		Scope  risk.Scope    `json:"scope"`
		Limit  int32         `json:"limit"`
		PerDay int32         `json:"perDay"`
		Days   int32         `json:"days"`
		Total  *grants.Total `json:"total"`
	}
	// This can fail although the gate has checked the arguments, since a maxLength may be too large for an int.
	if err := json.Unmarshal(arguments, &asked); err != nil {
		return grants.Grant{}, err
	}
	action, decision := env.Decide(asked.Action)
	if !decision.Delegable {
		return grants.Grant{}, errors.New("there is no such action that can be delegated: it must be published as delegable, need no tap, and be open to this person")
	}
	if err := checkTerms(action, asked.Scope, asked.Total); err != nil {
		return grants.Grant{}, err
	}
	days, perDay, now := cmp.Or(asked.Days, defaultDays), cmp.Or(asked.PerDay, defaultPerDay), env.Now.UTC()
	g := grants.Grant{ID: id.New("grant_"), Kind: risk.DelegationGrant, Action: action.Name, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, int(days))}
	g.Terms = grants.Terms{
		Title: card.TitleOf(action), Shape: action.Shape, Scope: asked.Scope,
		Limit: cmp.Or(asked.Limit, days*perDay), PerDay: perDay, Total: asked.Total,
	}
	g.Lines = plainTerms(env, g, action)
	return g, nil
}

func (a action) preview(ctx context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
	g, err := grantOf(env, call.Arguments)
	if err != nil {
		return builtin.Rejected(err)
	}
	held, err := grants.Live(ctx, a.db, env.Holder(), env.Now)
	if err != nil {
		return executor.Broken("grants_unavailable", "The person's grants could not be counted.", err)
	}
	if len(held) >= maxGrants {
		return builtin.Rejected(fmt.Errorf("a person can have %d grants at once, and theirs are too many: revoke one", maxGrants))
	}
	preview := delivery.Preview{Summary: sentence.Delegate.With(env.Locale, g.Title)}
	for _, line := range g.Lines {
		preview.Fields = append(preview.Fields, delivery.Field(line))
	}
	for _, constraint := range g.Scope {
		anchored := strings.HasPrefix(constraint.Pattern, "^") && strings.HasSuffix(constraint.Pattern, "$")
		if constraint.Pattern != "" && !anchored {
			preview.Warning = sentence.LoosePattern.In(env.Locale)
		}
	}
	outcome := builtin.Previewed(preview)
	// The card says which arguments are left free, which holds only for the action's present parameters.
	outcome.Memo = g.Shape
	return outcome
}

func (a action) execute(ctx context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
	const notDelegable = "not_delegable"
	g, err := grantOf(env, call.Arguments)
	if err != nil {
		return executor.Failure(notDelegable, err.Error())
	}
	if g.Shape != call.Memo {
		return executor.Failure(notDelegable, "the action has changed since the person was asked")
	}
	held, err := grants.Live(ctx, a.db, env.Holder(), env.Now)
	if err != nil {
		return executor.Broken(notDelegable, "the person's other delegations could not be read", err)
	}
	outcome := executor.Success(map[string]any{"grant": g.ID, "action": g.Action, "limit": g.Limit, "perDay": g.PerDay, "expiresAt": g.ExpiresAt})
	// A delegation that the new one repeats is ended, or their limits would add up to more than the card said.
	for _, old := range held {
		if old.Kind == risk.DelegationGrant && old.Action == g.Action && old.Scope.Equal(g.Scope) {
			outcome.Writes = append(outcome.Writes, grants.End(old.ID, g.CreatedAt))
			outcome.Events = append(outcome.Events, audit.Event{
				Type: audit.Grant, Call: call.ID, Action: g.Action, Status: "revoked", Detail: audit.Detail{Grant: old.ID, Reason: "Replaced by a new delegation"},
			})
		}
	}
	write, event := grants.Give(env.Holder(), g, call.ID)
	outcome.Writes, outcome.Events, outcome.Carrier = append(outcome.Writes, write), append(outcome.Events, event), g.ID
	return outcome
}
