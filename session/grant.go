package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// The reach that a tap on a step-up card may ask for.
const (
	GrantThread = "thread"
	GrantOrg    = "org"
)

// errGrantGone means that a grant was revoked or used up between reading it and claiming a call under it.
var errGrantGone = errors.New("the grant is gone")

// cover is the grant under which a call runs unasked.
type cover struct {
	grant      *grants.Grant
	provenance *audit.Provenance
}

// Holder is the caller as the holder of grants.
func (c Caller) Holder() grants.Holder {
	return grants.Holder{App: c.App.ID, Org: c.User.Org, Sub: c.User.Sub}
}

// mayUseGrants is false wherever the person would not expect their standing yes to count.
func (r *run) mayUseGrants(t *thread) bool {
	return !r.grantLost && !r.caller.trial() && !r.borrowed(t) && !t.Turn.Direct
}

// readGrants reads the user's grants just before the gate may need them. If it cannot, calls get cards.
func (r *run) readGrants(ctx context.Context, t *thread) {
	r.grants = nil
	live := r.caller.App.Live
	liftable := func(c call) bool {
		action := live.Action(c.Action)
		return c.unstarted() && action != nil && (action.Delegable || live.HasLevels())
	}
	if !r.mayUseGrants(t) || !slices.ContainsFunc(t.callsSince(t.Turn.Start), liftable) {
		return
	}
	ctx, cancel := queryContext(ctx)
	defer cancel()
	r.grants, _ = grants.Live(ctx, r.service.config.DB, r.caller.Holder(), r.service.config.Now())
}

// underGrants decides again for a call that would get a card, with those of the user's grants that cover it.
func (r *run) underGrants(who authority, t *thread, c *call, asks risk.Decision) (risk.Decision, cover, func(context.Context)) {
	if !r.mayUseGrants(t) {
		return asks, cover{}, nil
	}
	with := func(steppedUp, delegated bool) risk.Decision {
		for _, s := range []*standing{&who.live, &who.pinned} {
			s.actor.SteppedUp, s.actor.Delegated = steppedUp, delegated
		}
		_, decision := r.decideFor(who, t, c.Action, c.reply)
		return t.tighten(c, decision)
	}
	stepUp := r.stepUpFor(t, c)
	decision := with(stepUp != nil, false)
	if decision.Outcome == risk.Run {
		return decision, cover{grant: stepUp}, nil
	}
	// A card that is open has made the decision a card, so this is never so for a call that waits.
	if delegated := with(false, true); delegated.Outcome == risk.Run {
		if cover, fetch := r.delegationFor(t, c); cover.grant != nil || fetch != nil {
			return delegated, cover, fetch
		}
	}
	return decision, cover{grant: stepUp}, nil
}

// assistantChain names the assistant that a step-up is for. A grant to one is none to those that it asks.
func (t *thread) assistantChain() string { return strings.Join(t.assistants(), " > ") }

func (r *run) levelOf(t *thread, name string) risk.Level {
	live, pinned := r.actions(t, name)
	return max(live.Effective.Level, pinned.Effective.Level)
}

func (r *run) stepUpFor(t *thread, c *call) *grants.Grant {
	for _, g := range slices.Concat(r.grants, t.granted) {
		if g.Kind == grants.StepUp && g.StepUp().Covers(t.assistantChain(), c.Action, t.id.String(), r.levelOf(t, c.Action), r.service.config.Now()) {
			return &g
		}
	}
	return nil
}

// stepUp stores the grant that came with a tap, if the card offered one and the call still is a step-up.
func (r *run) stepUp(t *thread, c *call, action *registry.Entry, decision risk.Decision, reach string) {
	if decision.Reason != risk.StepUpRequired || !slices.Contains(c.Card.Grants, reach) || r.borrowed(t) {
		return
	}
	// If the level has risen since the card was shown, the grant does not reach it.
	terms := grants.Terms{Title: cmp.Or(action.Title, action.Name), Assistant: t.assistantChain(), Level: min(*c.Card.Level, r.levelOf(t, c.Action))}
	if reach == GrantThread {
		terms.Thread, terms.Conversation = t.key, t.id.String()
	}
	now := r.service.config.Now().UTC()
	r.give(t, c, grants.Grant{ID: newID("grant_"), Kind: grants.StepUp, Action: c.Action, Terms: terms, CreatedAt: now, ExpiresAt: now.Add(risk.StepUpLifetime)})
}

// give stores a grant with the call whose tap gave it.
func (r *run) give(t *thread, c *call, g grants.Grant) {
	holder := r.caller.Holder()
	t.granted = append(t.granted, g)
	t.write(func(ctx context.Context) store.Step { return grants.Insert(ctx, holder, g) })
	t.events = append(t.events, audit.Event{
		Type: audit.Grant, Call: c.ID, Action: g.Action, Status: "granted", Detail: audit.Detail{Grant: g.ID, Method: risk.Tapped, Change: store.Document(g)},
	})
}

// spend has the save that claims a call check its grant, and count the use.
func (r *run) spend(t *thread, c *call, cover cover) {
	g, arguments, now := *cover.grant, c.argumentsByName(), r.service.config.Now()
	c.Grant, c.Provenance = g.ID, cover.provenance
	t.write(func(ctx context.Context) store.Step { return grants.Use(ctx, g, arguments, now) })
	if g.Kind == grants.Delegation && t.Turn.Routine == nil {
		t.Turn.AskedFor = maps.Clone(t.Turn.AskedFor)
		t.Turn.AskedFor[c.Action]--
	}
}

func (c *call) argumentsByName() (arguments map[string]jsontext.Value) {
	_ = json.Unmarshal([]byte(c.Arguments), &arguments) // Frozen arguments are an object.
	return arguments
}
