package session

import (
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/usage"
)

// beginTurn resets the turn, and pins the live revision if a new session is due.
func (t *thread) beginTurn(caller Caller, in Input, now time.Time) {
	t.Turn = turn{Page: in.Page, Spoken: in.Spoken, StartedAt: now}
	t.samples = append(t.samples, usage.Sample{Metric: usage.Turn, Status: string(in.wordsMethod())})
	pinned, live := t.Session, caller.App.Live
	if caller.trial() || pinned.RegistryVersion != live.RegistryVersion || pinned.PageLoads != t.pageLoads || now.Sub(pinned.ActiveAt) >= sessionIdleLimit {
		t.Session = pin{Revision: live.Number, RegistryVersion: live.RegistryVersion, PageLoads: t.pageLoads}
	}
}

// endTurn withdraws every call that has not started, and keeps the model from being asked again.
func (t *thread) endTurn(reason string) {
	t.Turn.Over = true
	for i := range t.calls {
		if c := &t.calls[i]; c.unstarted() {
			t.withdraw(c, reason)
		}
	}
}

func (t *thread) withdraw(c *call, reason string) {
	t.settle(c, errorResult(withdrawn, reason, "The call was withdrawn and did not run."), audit.Detail{Reason: reason})
}

// abandon gives up on the result of a running call.
func (t *thread) abandon(c *call, reason string) {
	t.settle(c, errorResult(unknown, reason, "No result came back, so the action may or may not have happened."), audit.Detail{Reason: reason, Method: c.Method})
}

// closeOverdue closes a run whose node has gone, or a card that has waited too long, and reports whether it did.
func (t *thread) closeOverdue(now time.Time) bool {
	if t.busy() && now.After(t.leaseUntil) {
		says := sayInterrupted
		if c := t.callThatIs(running); c != nil {
			t.abandon(c, "run_lapsed")
			says = sayUnknown
		}
		t.endTurn("run_lapsed")
		t.say(says)
		t.run = 0
		return true
	}
	if c := t.callThatIs(waiting); c != nil && now.After(c.Card.ExpiresAt) {
		t.settle(c, errorResult(expired, "expired", "The person did not answer in time, so the call did not run."), audit.Detail{})
		t.endTurn("earlier_call_expired")
		return true
	}
	return false
}

// declinedBefore reports whether the person declined the action in this turn, before the given reply.
func (t *thread) declinedBefore(action string, reply int32) bool {
	return t.findCall(func(c *call) bool {
		return c.Status == declined && c.Action == action && t.turnStart <= c.reply && c.reply < reply
	}) != nil
}

// insistsOnDeclined reports whether two replies of this turn have proposed what the person had declined.
func (t *thread) insistsOnDeclined() bool {
	insists := func(c *call) bool { return c.Status == denied && t.declinedBefore(c.Action, c.reply) }
	first := t.findCall(insists)
	return first != nil && t.findCall(func(c *call) bool { return c.reply > first.reply && insists(c) }) != nil
}

// onlyRepeatedInVain reports whether the turn is a card asked again that could not be shown, which the model has no part in.
func (t *thread) onlyRepeatedInVain() bool {
	calls := callsOf(t.turnStart, t.calls)
	return len(calls) == 1 && calls[0].Repeats != "" && !calls[0].hasCard()
}
