package session

import (
	"cmp"
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Reasons that come from the thread, beside those of risk.Decide.
const (
	notOnPage       risk.Reason = "not_on_page"
	declinedInTurn  risk.Reason = "declined_in_turn"
	mayHaveHappened risk.Reason = "may_have_happened"
	askedAgain      risk.Reason = "asked_again"
	cardAskedForTap risk.Reason = "card_asked_for_tap"
)

// decide is what both the offer and the gate go by. It takes the stricter of the session's revision
// and the live one: tightening holds at once, and loosening waits for the next session.
func (r *run) decide(t *thread, name string, reply int32) (*registry.Entry, risk.Decision) {
	permissions := r.caller.User.Permissions
	action, pinned := r.actions(t, name)
	decision := action.Decide(permissions)
	if pinned != action {
		decision = risk.Stricter(decision, pinned.Decide(permissions))
	}
	switch {
	case decision.Outcome == risk.Deny:
	case action.Kind == registry.Client && !r.caller.trial() && !slices.Contains(t.Turn.Page.Actions, name):
		decision = risk.Decision{Outcome: risk.Deny, Reason: notOnPage}
	case t.declinedBefore(name, reply):
		decision = risk.Decision{Outcome: risk.Deny, Reason: declinedInTurn}
	}
	return action, decision
}

// actions returns an action as the live revision has it and as the session's does. Either may be nil.
func (r *run) actions(t *thread, name string) (live, pinned *registry.Entry) {
	live = r.caller.App.Live.Action(name)
	if live == nil {
		if b := builtinNamed(name); b != nil && b.available(r, t) {
			return b.Entry, b.Entry
		}
	}
	if r.pinned == r.caller.App.Live {
		return live, live
	}
	return live, r.pinned.Action(name)
}

// gate is the one place from which any call runs. It takes a call that is proposed, or waiting and
// just agreed to, and leaves it settled, waiting, running, or still proposed for want of its preview.
func (r *run) gate(t *thread, c *call) {
	method := cmp.Or(t.yes, risk.Unconfirmed)
	t.yes = ""

	action, decision := r.decide(t, c.Action, c.reply)
	if decision.Outcome == risk.Deny {
		t.turnAway(c, denial(decision), because(decision), sayDenied)
		return
	}
	if action.Shape != c.Shape {
		t.turnAway(c, errorResult(stale, "stale", "The action has changed since this call was proposed, so it did not run."), audit.Detail{}, sayStale)
		return
	}
	if c.Status == proposed && !t.freeze(c, action) {
		return
	}
	if slices.Contains(t.Doubtful, c.fingerprint()) {
		decision = risk.Stricter(risk.Decision{Outcome: risk.Tap, Reason: mayHaveHappened}, decision)
	}
	if c.Repeats != "" {
		decision = risk.Stricter(decision, risk.Decision{Outcome: risk.Confirm, Reason: askedAgain})
	}
	if c.Status == waiting {
		decision = risk.Stricter(decision, risk.Decision{Outcome: c.Card.Needs, Reason: cardAskedForTap})
	}

	switch {
	case decision.Outcome == risk.Run && t.followsUnsuccessfulCard(c):
		t.withdraw(c, "earlier_call_did_not_succeed")
	case decision.Outcome.Accepts(method):
		t.claim(c, action, decision, method)
	case c.Status == waiting:
		t.refuseWords(c, decision, method)
	case action.Preview && !c.Previewed && !r.caller.trial():
	default:
		r.openCard(t, c, action, decision)
	}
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
	t.settle(c, errorResult(invalid, "invalid_arguments", problem), audit.Detail{Reason: "invalid_arguments", Explanation: problem})
	return false
}

// followsUnsuccessfulCard reports whether an earlier call of the same reply was to wait, and did not succeed.
func (t *thread) followsUnsuccessfulCard(c *call) bool {
	return t.findCall(func(other *call) bool {
		return other.reply == c.reply && other.ordinal < c.ordinal && (other.hasCard() || other.Previewed) && other.Status != succeeded
	}) != nil
}

func (t *thread) claim(c *call, action *registry.Entry, decision risk.Decision, method risk.Method) {
	c.Method, c.Kind, c.Idempotent = method, action.Kind, action.Idempotent
	why := because(decision)
	why.Method = method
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
