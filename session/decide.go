package session

import (
	"slices"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Reasons that come from the thread, beside those of risk.Decide. Each can only make a decision stricter.
const (
	assistantOutOfReach risk.Reason = "assistant_out_of_reach"
	notThisAssistants   risk.Reason = "not_this_assistants"
	notInRoutine        risk.Reason = "not_in_routine"
	briefOnlyReads      risk.Reason = "brief_only_reads"
	notOnPage           risk.Reason = "not_on_page"
	declinedInTurn      risk.Reason = "declined_in_turn"
	anothersToken       risk.Reason = "anothers_token"
	mayHaveHappened     risk.Reason = "may_have_happened"
	askedAgain          risk.Reason = "asked_again"
	cardAskedForTap     risk.Reason = "card_asked_for_tap"
)

// decide is what the offer goes by: the speaker's authority, with no grant.
func (r *run) decide(t *thread, name string, reply int32) (*registry.Entry, risk.Decision) {
	return r.decideFor(r.speakersAuthority(t), t, name, reply)
}

// decideFor takes the stricter of the session's revision and the live one: tightening holds at once,
// and loosening waits for the next session.
func (r *run) decideFor(who authority, t *thread, name string, reply int32) (*registry.Entry, risk.Decision) {
	action, pinned := r.actions(t, name)
	decision := action.Decide(who.live.actor)
	if r.pinned != r.caller.App.Live {
		decision = risk.Stricter(decision, pinned.Decide(who.pinned.actor))
	}
	if decision.Outcome == risk.Deny {
		return action, decision
	}
	if reason := r.ruleOut(who, t, action, reply); reason != "" {
		return action, risk.Decision{Outcome: risk.Deny, Reason: reason}
	}
	if r.borrowed(t) {
		decision = risk.Stricter(decision, risk.Decision{Outcome: risk.Confirm, Reason: anothersToken})
	}
	return action, decision
}

// ruleOut gives the reason why an action that the user may run has no place in this turn, if there is one.
func (r *run) ruleOut(who authority, t *thread, action *registry.Entry, reply int32) risk.Reason {
	name := action.Name
	own := builtinNamed(name)
	lacks := func(s standing) bool { return s.assistant != nil && !s.assistant.Has(name) }
	switch {
	case who.live.barred || who.pinned.barred:
		return assistantOutOfReach
	// An assistant that is limited to some actions must not get round that by asking another.
	case (own == nil || name == askAssistantName) && (lacks(who.live) || lacks(who.pinned)):
		return notThisAssistants
	case t.Turn.Routine != nil && !slices.Contains(t.Turn.Routine.Actions, name):
		return notInRoutine
	case t.Turn.BriefReply != 0 && reply != t.Turn.BriefReply:
		return briefOnlyReads
	case action.Kind == registry.Client && !r.caller.trial() && !slices.Contains(t.Turn.Page.Actions, name):
		return notOnPage
	case t.declinedBefore(name, reply):
		return declinedInTurn
	}
	return ""
}

// actions returns an action as the live revision has it and as the session's does. Either may be nil.
func (r *run) actions(t *thread, name string) (live, pinned *registry.Entry) {
	live = r.caller.App.Live.Action(name)
	if live == nil {
		// What is built in acts for the speaker alone.
		if b := builtinNamed(name); b != nil && !r.borrowed(t) && b.available(r, t) {
			return b.Entry, b.Entry
		}
	}
	if r.pinned == r.caller.App.Live {
		return live, live
	}
	return live, r.pinned.Action(name)
}

// tighten applies what is known of one call, as opposed to its action.
func (t *thread) tighten(c *call, decision risk.Decision) risk.Decision {
	if slices.Contains(t.Doubtful, c.fingerprint()) {
		decision = risk.Stricter(risk.Decision{Outcome: risk.Tap, Reason: mayHaveHappened}, decision)
	}
	atLeast := func(needs risk.Outcome, reason risk.Reason) {
		if needs < decision.Outcome {
			decision = risk.Decision{Outcome: needs, Reason: reason}
		}
	}
	if c.Repeats != "" {
		atLeast(c.RepeatNeeds, askedAgain)
	}
	if c.Status == waiting {
		atLeast(c.Card.Needs, cardAskedForTap)
	}
	return decision
}
