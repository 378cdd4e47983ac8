package session

import (
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/usage"
)

// turn is a person's message and all that follows from it. In a shared thread, several may be open at once.
type turn struct {
	// Start is the position of its first message, and so its id.
	Start     int32     `json:"start,omitzero"`
	StartedAt time.Time `json:"startedAt"`
	Speaker   speaker   `json:"speaker"`
	// Assistant is fixed when the turn starts. It is empty in an app that has none.
	Assistant string `json:"assistant,omitempty"`
	// Tasks are those that assistants have handed on and that are not finished, the innermost last.
	Tasks []task `json:"tasks,omitempty"`
	Page  Page   `json:"page,omitzero"`
	// Direct means that the person named the call themselves, so no model has a part in the turn.
	Direct bool `json:"direct,omitzero"`
	// Routine is set if a schedule started the turn.
	Routine *RoutineTurn `json:"routine,omitzero"`
	// BriefReply is the position of the calls that a brief makes, once the turn has become one.
	BriefReply int32 `json:"briefReply,omitzero"`
	// AskedFor counts, by action, the calls that the person's own words asked for and that have not run yet.
	// It is nil until that has been judged.
	AskedFor map[string]int `json:"askedFor,omitzero"`
	// Requests counts model requests since the person last acted.
	Requests int `json:"requests,omitzero"`
	// Spoken means that the person last spoke, and did not type.
	Spoken bool `json:"spoken,omitzero"`
	// Over means that the model is not asked again.
	Over bool `json:"over,omitzero"`
}

// beginTurn puts a new turn in focus, and pins the live revision if a new session is due.
func (t *thread) beginTurn(caller Caller, in Input, start int32, now time.Time) {
	t.park()
	t.Turn = turn{
		Start: start, StartedAt: now, Speaker: speakerOf(caller, t.shared), Assistant: in.Assistant,
		Page: in.Page, Spoken: in.Spoken, Routine: in.Routine,
	}
	t.samples = append(t.samples, usage.Sample{Metric: usage.Turn, Status: string(in.wordsMethod())})
	pinned, live := t.Session, caller.App.Live
	if caller.trial() || pinned.RegistryVersion != live.RegistryVersion || pinned.PageLoads != t.pageLoads || now.Sub(pinned.ActiveAt) >= sessionIdleLimit {
		t.Session = pin{Revision: live.Number, RegistryVersion: live.RegistryVersion, PageLoads: t.pageLoads}
	}
}

// openTurns returns those that have a call with no result.
func (t *thread) openTurns() []turn {
	if t.nextCall() == nil {
		return t.Parked
	}
	return append(slices.Clip(t.Parked), t.Turn)
}

// park sets the turn in focus aside, if it is still open.
func (t *thread) park() { t.Parked = t.openTurns() }

// focus makes an open turn the one that is acted on.
func (t *thread) focus(start int32) {
	if i := slices.IndexFunc(t.Parked, func(parked turn) bool { return parked.Start == start }); i >= 0 {
		next := t.Parked[i]
		t.Parked = slices.Delete(slices.Clone(t.Parked), i, i+1)
		t.park()
		t.Turn = next
	}
}

// focusOn does that for a speaker's open turn, and reports whether they have one.
func (t *thread) focusOn(sub string) bool {
	for _, open := range t.openTurns() {
		if open.Speaker.Sub == sub {
			t.focus(open.Start)
			return true
		}
	}
	return false
}

// oldestOpenStart is how far back a run must read.
func (t *thread) oldestOpenStart() int32 {
	start := t.Turn.Start
	for _, parked := range t.Parked {
		start = min(start, parked.Start)
	}
	return start
}

// endTurn withdraws every call that has not started, gives up its tasks, and keeps the model from being asked again.
func (t *thread) endTurn(reason string) {
	t.Turn.Over, t.Turn.Tasks = true, nil
	for i := range t.calls {
		switch c := &t.calls[i]; {
		case c.Turn != t.Turn.Start:
		case c.unstarted():
			t.withdraw(c, reason)
		case c.Status == running && c.Action == askAssistantName:
			t.fail(c, reason, "The task was ended before it was finished.")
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

// closeOverdue closes a run whose node has gone, and cards that have waited too long, and reports whether it did.
func (t *thread) closeOverdue(now time.Time) (closed bool) {
	if t.busy() {
		if !now.After(t.leaseUntil) {
			return false
		}
		says := sayInterrupted
		if c := t.callThatIs(running); c != nil {
			t.abandon(c, "run_lapsed")
			says = sayUnknown
		}
		t.endTurn("run_lapsed")
		t.say(says)
		t.run, closed = 0, true
	}
	for _, c := range t.cards() {
		if now.After(c.Card.ExpiresAt) {
			t.focus(c.Turn)
			t.settle(c, errorResult(expired, "expired", "The person did not answer in time, so the call did not run."), audit.Detail{})
			t.endTurn("earlier_call_expired")
			closed = true
		}
	}
	return closed
}

// declinedBefore reports whether the person declined the action in this turn, before the given reply.
func (t *thread) declinedBefore(action string, reply int32) bool {
	return slices.ContainsFunc(t.callsSince(t.Turn.Start), func(c call) bool {
		return c.Status == declined && c.Action == action && c.Turn == t.Turn.Start && c.reply < reply
	})
}

// insistsOnDeclined reports whether two replies of this turn have proposed what the person had declined.
func (t *thread) insistsOnDeclined() bool {
	insists := func(c *call) bool {
		return c.Status == denied && c.Turn == t.Turn.Start && t.declinedBefore(c.Action, c.reply)
	}
	first := t.findCall(insists)
	return first != nil && t.findCall(func(c *call) bool { return c.reply > first.reply && insists(c) }) != nil
}

// refusedOwnCall returns the call that the person proposed in this turn, if it got neither a card nor a run.
func (t *thread) refusedOwnCall() *call {
	if calls := callsOf(t.Turn.Start, t.calls); len(calls) == 1 && !calls[0].hasCard() && !calls[0].started() {
		return &calls[0]
	}
	return nil
}
