package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// gate is the one place from which any call runs. It takes a call that is proposed, or waiting and
// just agreed to, and leaves it settled, waiting or running. If it first needs something from
// outside, it leaves the call proposed and returns the way to get that.
func (r *run) gate(t *thread, c *call) (fetch func(context.Context)) {
	answer, who := t.answer, r.speakersAuthority(t)
	t.answer = answered{}
	method := cmp.Or(answer.method, risk.Unconfirmed)
	if method != risk.Unconfirmed {
		who = r.authorityOf(t, r.caller.User)
	}

	action, decision := r.decideFor(who, t, c.Action, c.reply)
	if decision.Outcome == risk.Deny {
		t.turnAway(c, denial(decision), because(decision), sayDenied)
		return nil
	}
	if action.Shape != c.Shape {
		t.turnAway(c, errorResult(stale, "stale", "The action has changed since this call was proposed, so it did not run."), audit.Detail{}, sayStale)
		return nil
	}
	if c.Status == proposed && !t.freeze(c, action) {
		return nil
	}
	decision = t.tighten(c, decision)
	var cover cover
	if decision.Outcome.Asks() && method != risk.Tapped && (c.Status == waiting || !t.followsUnsuccessfulCard(c)) {
		if decision, cover, fetch = r.underGrants(who, t, c, decision); fetch != nil {
			return fetch
		}
	}

	previews := action.Preview && !c.Previewed && (builtinNamed(c.Action) != nil || !r.caller.trial())
	switch {
	case decision.Outcome == risk.Run && t.followsUnsuccessfulCard(c):
		t.withdraw(c, "earlier_call_did_not_succeed")
	case c.Action == askUserName:
		r.putQuestion(t, c)
	case decision.Outcome.Accepts(method):
		r.stepUp(t, c, action, decision, answer.grant)
		r.claim(t, c, action, decision, method, cover)
	case c.Status == waiting:
		t.refuseWords(c, decision, method)
	case previews && r.borrowed(t):
		// A preview would show the speaker what the other person's token can see.
		t.withdraw(c, string(anothersToken))
	case previews:
		return func(ctx context.Context) { r.preview(ctx, c) }
	default:
		r.openCard(t, c, action, decision)
	}
	return nil
}

func because(decision risk.Decision) audit.Detail {
	detail := audit.Detail{Reason: string(decision.Reason)}
	if decision.Missing != "" {
		detail.Explanation = decision.Explain()
	}
	return detail
}

// denial tells the model nothing of why: a hidden action must look the same as an invented one.
func denial(decision risk.Decision) result {
	if decision.Reason == declinedInTurn {
		return errorResult(denied, "declined", "The person has already declined this action. Do not propose it again.")
	}
	return errorResult(denied, "no_such_action", "There is no such action.")
}

// turnAway settles a call that may not run, and tells the person if they had been asked about it.
func (t *thread) turnAway(c *call, result result, why audit.Detail, says sentence) {
	t.settle(c, result, why)
	if c.hasCard() || c.Repeats != "" {
		t.say(says)
	}
}

// freeze fixes the arguments that the card shows and the backend gets, or settles the call as invalid.
func (t *thread) freeze(c *call, action *registry.Entry) bool {
	problem := "The reply was cut off, so its arguments may be incomplete."
	if !c.Cut {
		frozen, err := action.Freeze([]byte(c.Arguments))
		if err == nil {
			c.Arguments = string(frozen)
			return true
		}
		problem = err.Error()
	}
	t.reject(c, problem)
	return false
}

func (t *thread) reject(c *call, problem string) {
	t.settle(c, errorResult(invalid, "invalid_arguments", problem), audit.Detail{Reason: "invalid_arguments", Explanation: problem})
}

// followsUnsuccessfulCard reports whether an earlier call of the same reply was to wait, and did not succeed.
func (t *thread) followsUnsuccessfulCard(c *call) bool {
	return slices.ContainsFunc(callsOf(c.reply, t.calls)[:c.ordinal], func(other call) bool {
		return (other.hasCard() || other.Previewed) && other.Status != succeeded
	})
}

func (r *run) claim(t *thread, c *call, action *registry.Entry, decision risk.Decision, method risk.Method, cover cover) {
	c.Method, c.By, c.Kind, c.Idempotent = method, r.caller.User.Sub, action.Kind, action.Idempotent
	c.Title = registry.Visible(action.Title)
	c.Summary, _ = action.Describe(c.auditedArguments())
	if decision.Reason == risk.Granted {
		c.Method = risk.ByGrant
	}
	if routine := t.Turn.Routine; routine != nil && method == risk.Unconfirmed {
		now := r.service.config.Now()
		t.write(func(ctx context.Context) store.Step { return routines.RequireLive(ctx, routine.ID, now) })
	}
	if cover.grant != nil {
		r.spend(t, c, cover)
	}
	why := because(decision)
	why.Method = c.Method
	t.move(c, running, why)
	t.show(message{Role: callShown, Call: c.ID}, c)
}

// refuseWords keeps a card open after a yes that is not enough for it.
func (t *thread) refuseWords(c *call, decision risk.Decision, method risk.Method) {
	c.Card.Needs, c.unsaved = decision.Outcome, true
	why := because(decision)
	why.Method = method
	t.record(c, "refused", why)
	if decision.Outcome == risk.Tap {
		t.say(sayTapNeeded)
	} else {
		t.say(sayAnswerCard)
	}
}
