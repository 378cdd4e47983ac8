package thread

import (
	"cmp"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// codeDeclined is the error code of a call that was declined, and of one that is denied because another was.
const codeDeclined = "declined"

// Propose adds a reply and its calls to the scope in focus. The calls go to the gate next.
func (t *Thread) Propose(reply Message, calls ...Call) {
	reply.Scope, reply.Nested, reply.Assistant = t.Scope(), t.InTask(), t.AssistantAtWork()
	reply.Audience = t.NextAudience()
	t.learnFrom(calls)
	for i, c := range calls {
		c.ID, c.Status, c.Turn, c.Speaker, c.Assistant = id.New("call_"), Proposed, t.Turn.Start, t.Turn.Speaker.Sub, t.Turn.Assistant
		c.Reply, c.Ordinal, c.Unsaved = t.Length, int32(i), true
		t.Calls = append(t.Calls, c)
	}
	t.show(reply, nil)
}

// Deny settles a call that the decision does not allow.
// The model is not told why, since a hidden action must look the same as an invented one.
func (t *Thread) Deny(c *Call, decision risk.Decision) {
	result := ErrorResult(Denied, "no_such_action", "There is no such action.")
	switch decision.Reason {
	case risk.RuleDenies:
		t.denyByRule(c, decision)
		return
	case risk.ArgumentsDeclined:
		result = ErrorResult(Denied, codeDeclined, "This call has already been declined. Do not propose it again.")
	case risk.DeclinedInTurn:
		result = ErrorResult(Denied, codeDeclined, "This action has been declined twice. Do not propose it again.")
	}
	t.Settle(c, result, Because(decision))
	t.sayIfAsked(c, sentence.Denied)
}

// CodeDeniedByRule is the code of the error that a call gets from a rule which denies it.
const CodeDeniedByRule = "denied_by_rule"

// denyByRule passes the rule's message on: to the model, and to a person who made the call or has seen its card.
func (t *Thread) denyByRule(c *Call, decision risk.Decision) {
	message := cmp.Or(decision.Rule.Message, sentence.DeniedByRule.In(t.Locale))
	t.Settle(c, ErrorResult(Denied, CodeDeniedByRule, message), Because(decision))
	if c.wasAsked() {
		t.tellAbout(c, message)
	}
}

// MarkStale settles a call whose action has other parameters now than when the call was proposed.
func (t *Thread) MarkStale(c *Call) {
	t.Settle(c, ErrorResult(Stale, "stale", "The action has changed since this call was proposed, so it did not run."), audit.Detail{})
	t.sayIfAsked(c, sentence.Stale)
}

// sayIfAsked tells the person what became of a call that they have seen on a card.
func (t *Thread) sayIfAsked(c *Call, says sentence.Key) {
	// The end of a call that was pending is announced already.
	if c.wasAsked() && c.Pending == nil {
		t.tellAbout(c, says.In(t.Locale))
	}
}

// wasAsked reports whether the person has seen the call on a card. A direct call that is refused before it has
// a card of its own is left out, since its run ends by saying why.
func (c *Call) wasAsked() bool {
	wasEdited := c.Edit != nil && !c.Direct
	return c.HasCard() || c.Repeats != "" || wasEdited
}

// Freeze fixes the arguments that the card shows and the executor gets. If they are not valid, it settles the call and reports false.
func (t *Thread) Freeze(c *Call, action *registry.Entry) bool {
	problem := "The reply was cut off, so its arguments may be incomplete."
	if c.TooManySensitive {
		problem = "This conversation holds too many sensitive values. Ask the person to go on in a new conversation."
	} else if !c.Cut {
		frozen, files, err := t.CheckArguments(action, []byte(c.Arguments))
		if err == nil {
			c.Arguments, c.Files = frozen, files
			return true
		}
		problem = err.Error()
		if faults, listed := errors.AsType[registry.Problems](err); listed && c.IsPersons() {
			// No model reads this. The first line is for the person, and the others name the arguments for their form.
			problem = sentence.InvalidValues.In(t.Locale) + "\n" + faults.Error()
		}
	}
	t.Settle(c, ErrorResult(Invalid, "invalid_arguments", problem), audit.Detail{Reason: "invalid_arguments", Explanation: problem})
	return false
}

// OpenCard makes a call wait for the person's answer.
func (t *Thread) OpenCard(c *Call, asks card.Card, why audit.Detail, now time.Time) {
	lifetime := card.Lifetime
	if t.Turn.Origin == turn.Routine {
		lifetime = card.RoutineLifetime
	}
	if t.Shared {
		asks.Speaker = &card.Person{Sub: t.Turn.Speaker.Sub, Name: t.Turn.Speaker.Name}
	}
	if c.Edit != nil {
		asks.MarkEdited(c.Edit.Card, c.EditedNames())
	}
	t.compareWithRow(c, &asks, now)
	// Postgres keeps microseconds, and the card must read back as it was first shown.
	asks.ID, asks.ExpiresAt = id.New("card_"), now.Add(lifetime).UTC().Truncate(time.Microsecond)
	c.Card = asks
	t.move(c, Waiting, why)
	t.showCall(CardShown, c)
}

// KeepCardOpen records an answer that is not enough for the decision, and tells the person what is.
func (t *Thread) KeepCardOpen(c *Call, decision risk.Decision, method risk.Method) {
	c.Card.Needs, c.CardUnsaved = decision.Outcome, true
	why := Because(decision)
	why.Method = method
	t.record(c, "refused", why)
	if decision.Outcome == risk.Tap {
		t.Say(sentence.TapNeeded)
	} else {
		t.Say(sentence.AnswerCard)
	}
}

// Decline settles a call whose card the person declined.
func (t *Thread) Decline(c *Call, method risk.Method) {
	result := ErrorResult(Declined, codeDeclined, "The person declined, so the call did not run. Do not propose it again unless they ask.")
	if c.AnsweredByColleague() {
		result.Error.Message = "Someone other than the person who asked declined, so the call did not run. Do not propose it again unless you are asked to."
	}
	t.settleByAnswer(c, result, method)
}

// Answer settles a call whose result is the person's choice.
func (t *Thread) Answer(c *Call, choice string, method risk.Method) {
	c.Choice = choice
	t.settleByAnswer(c, Result{Status: Succeeded, Result: store.Document(map[string]string{"choice": choice})}, method)
}

// settleByAnswer names a colleague who answered, or the model would take their answer for the speaker's.
func (t *Thread) settleByAnswer(c *Call, result Result, method risk.Method) {
	if c.AnsweredByColleague() {
		result.AnsweredBy = cmp.Or(c.AnsweredBy.Name, c.AnsweredBy.Sub)
	}
	t.Settle(c, result, audit.Detail{Method: method})
}

// Claim marks a call as running, with the token of the user by. Once this is saved, the call may be executed.
func (t *Thread) Claim(c *Call, action *registry.Entry, decision risk.Decision, method risk.Method, by string) {
	if decision.Reason == risk.Granted {
		method = risk.ByGrant
	}
	c.Method, c.By, c.Kind, c.Idempotent, c.Title = method, by, action.Kind, action.Idempotent, registry.Visible(action.Title)
	c.Reads = action.Effective.OnlyReads()
	c.ResultKey = action.Result.WithMarksOf(c.ResultKey)
	c.Summary = c.summaryOf(action)
	why := Because(decision)
	why.Method = method
	t.move(c, Running, why)
	// A call that waited for a second person has been shown since its request.
	if c.Approval == nil {
		t.showCall(CallShown, c)
	}
}

// Withdraw settles a call that has not been claimed, and now never will be.
func (t *Thread) Withdraw(c *Call, reason string) {
	t.Settle(c, ErrorResult(Withdrawn, reason, "The call was withdrawn and did not run."), audit.Detail{Reason: reason})
}

// Abandon gives up on the result of a running call.
func (t *Thread) Abandon(c *Call, reason string) {
	result := ErrorResult(Unknown, reason, "No result came back, so the action may or may not have happened.")
	t.Settle(c, result, audit.Detail{Reason: reason, Method: c.Method})
}

// Settle gives a call its result.
func (t *Thread) Settle(c *Call, result Result, why audit.Detail) {
	if c.IsTicked() {
		t.showRow(c)
	}
	result.Undoes = c.Undoes
	t.storeResult(c, result)
	t.move(c, result.Status, why)
}

// Because is the audit's account of a decision.
func Because(decision risk.Decision) audit.Detail {
	detail := audit.Detail{Reason: string(decision.Reason), Rule: decision.Rule}
	if decision.Missing != "" || decision.Reason.IsOfRule() {
		detail.Explanation = decision.Explain()
	} else if decision.ByOrg() {
		detail.Explanation = risk.SetForOrg
	}
	return detail
}

// move is the only way in which a call changes status, so every change is audited, counted and shown.
func (t *Thread) move(c *Call, to Status, why audit.Detail) {
	from := c.Status
	c.Status, c.Unsaved = to, true
	c.CardUnsaved = c.CardUnsaved || from == Waiting || to == Waiting
	t.record(c, string(to), why)
	t.count(c, why)
	if c.Approval != nil && c.Settled() {
		c.closeApproval()
	}
	switch {
	case from == Waiting:
		t.Shown = append(t.Shown, t.cardResultEntry(c))
		if c.Card.Kind != card.Connect {
			t.Samples = append(t.Samples, c.cardSample())
		}
	case from == Running && !t.hides(c):
		t.Shown = append(t.Shown, t.resultEntry(c))
	}
	if c.Pending != nil && c.Settled() {
		t.announceEnd(c)
	}
	if to == Unknown && !c.Idempotent {
		t.MayHaveHappened = append(t.MayHaveHappened, c.Fingerprint())
	}
}

func (c *Call) cardSample() usage.Sample {
	sample := usage.Sample{Metric: usage.Question, Action: c.Action, Status: c.cardOutcome()}
	if c.Card.Kind == card.Confirmation {
		sample.Metric = usage.Card
	}
	return sample
}

func (t *Thread) count(c *Call, why audit.Detail) {
	sample := usage.Sample{Metric: usage.Call, Status: string(c.Status)}
	// A name that the model invented has no shape, and must not become a row of the usage tables.
	if c.Shape != "" {
		sample.Action = c.Action
	}
	if why.Delivery != nil {
		sample.Amount = why.Delivery.Milliseconds
	}
	t.Samples = append(t.Samples, sample)
}

func (t *Thread) record(c *Call, status string, detail audit.Detail) {
	detail.Revision = t.Session.Revision
	detail.Arguments = c.MaskedArguments()
	detail.Assistant, detail.Grant, detail.Provenance, detail.Direct, detail.Undoes = c.Assistant, c.Grant, c.Provenance, c.IsPersons(), c.Undoes
	if agent := c.Agent(); agent != nil {
		detail.Agent = &turn.Agent{ID: agent.ID, Name: agent.Name}
	}
	if c.Edit != nil {
		detail.EditOf = c.Edit.Call
	}
	if c.answeredInBatch() {
		detail.Batch = c.Row.First
	}
	event := audit.Event{Type: audit.Call, Actor: cmp.Or(c.By, c.Speaker), Call: c.ID, Action: c.Action, Status: status, Detail: detail}
	if answeredJustNow := !c.Started() && detail.Method != ""; answeredJustNow {
		// In a shared thread, whoever answers a card need not be its speaker.
		event.Actor = t.Reader
	}
	if a := c.Approval; a != nil && a.AnsweredBy != nil {
		event.Actor, event.RequestedBy = a.AnsweredBy.Sub, a.RequestedBy.Sub
		if isTheAnswer := c.Status == Running || c.Status == Declined; isTheAnswer {
			event.Note = a.Note
		}
	}
	t.Events = append(t.Events, event)
}
