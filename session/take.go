package session

import (
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/risk"
)

// take applies an input to the thread in memory, and reports whether it held anything to act on.
// It decides what the person meant; whether a call may then run is for the gate.
func (t *thread) take(in Input, caller Caller, now time.Time) (isNew bool, err error) {
	words := t.newMessages(in)
	if len(words) > maxNewMessages {
		return false, fault.New(fault.TooLarge, "too_many_messages", "An input holds %d new messages at most. Send fewer at a time.", maxNewMessages)
	}
	said := answerIn(words)
	card := t.callThatIs(waiting)
	namesClosedCard := len(in.Buttons) > 0 && (card == nil || in.Buttons[card.Card.ID] == 0)
	answers := said != risk.Other && (card != nil || namesClosedCard)
	again := t.repeatable(in.AskAgain)

	switch {
	case len(words) > 0 && !answers, len(words) == 0 && again != nil:
		if t.busy() {
			return false, errBusy
		}
		t.takeClientResult(in)
		t.takeTurn(words, in.Spoken)
		if len(words) == 0 {
			t.propose(message{Role: fromModel}, call{
				Action: again.Action, ModelName: again.Action, Arguments: again.Arguments, Mask: again.Mask, Shape: again.Shape, Repeats: again.Card.ID,
			})
		}
		t.beginTurn(caller, in, now)
		return true, nil
	case t.busy():
		return false, nil
	case card != nil:
		isNew = !namesClosedCard && t.takeAnswer(card, in, words, said)
	default:
		isNew = t.takeClientResult(in)
	}
	t.Turn.Page.update(in.Page)
	return isNew, nil
}

func (t *thread) newMessages(in Input) []UserMessage {
	seen := make(map[string]bool, len(in.Messages))
	for _, id := range t.storedIDs {
		seen[id] = true
	}
	return slices.DeleteFunc(slices.Clone(in.Messages), func(m UserMessage) bool {
		repeat := seen[m.ID]
		seen[m.ID] = true
		return repeat || m.blank()
	})
}

// repeatable returns the call of a card that may be asked again: one that was never answered, and once only.
func (t *thread) repeatable(card string) *call {
	if card == "" || t.findCall(func(c *call) bool { return c.Repeats == card }) != nil {
		return nil
	}
	return t.findCall(func(c *call) bool { return c.Card.ID == card && (c.Status == withdrawn || c.Status == expired) })
}

func answerIn(words []UserMessage) risk.Answer {
	if len(words) == 0 {
		return risk.Other
	}
	texts := make([]string, len(words))
	for i, m := range words {
		texts[i] = m.Text
	}
	return risk.ReadAnswer(texts...)
}

func (t *thread) takeTurn(words []UserMessage, spoken bool) {
	if c := t.callThatIs(running); c != nil {
		t.abandon(c, "no_client_result")
		// The client may never have had the call, so it gets call and result together, in a snapshot.
		t.shown = nil
	}
	t.endTurn("new_message")
	t.turnStart, t.spendsTurn = t.length, true
	for _, m := range words {
		t.add(message{id: m.ID, Role: fromUser, Text: m.Text, Spoken: spoken})
	}
}

// button returns what was pressed on the open card. A typed answer that is sent a second time still
// carries its Dismiss, which must not then pass for a decline.
func (t *thread) button(c *call, in Input) Button {
	button := in.Buttons[c.Card.ID]
	if button != Dismiss || len(in.Messages) == 0 {
		return button
	}
	last := in.Messages[len(in.Messages)-1].ID
	if slices.ContainsFunc(t.messages, func(m message) bool { return m.id == last && m.Role == answerToCard }) {
		return Unclear
	}
	return Dismiss
}

func (t *thread) takeAnswer(c *call, in Input, words []UserMessage, said risk.Answer) bool {
	button := t.button(c, in)
	if said == risk.Other && (button == 0 || button == Unclear || in.Spoken) {
		return false
	}
	for _, m := range words {
		t.add(message{id: m.ID, Role: answerToCard, Text: m.Text, Spoken: in.Spoken})
	}
	t.Turn.Requests = 0
	if len(words) > 0 {
		t.Turn.Spoken = in.Spoken
	}
	switch {
	case in.Spoken && button != Dismiss:
		// The person began to speak before the card was shown.
	case said == risk.No:
		t.decline(c, in.wordsMethod())
	case button == Decline, button == Dismiss && said == risk.Other:
		t.decline(c, risk.Tapped)
	case button == Approve:
		t.yes = risk.Tapped
	case button == Dismiss:
		t.yes = in.wordsMethod()
	}
	// A yes that names no card sets nothing, so the gate asks again.
	return true
}

func (t *thread) decline(c *call, method risk.Method) {
	t.settle(c, errorResult(declined, "declined", "The person declined, so the call did not run. Do not propose it again unless they ask."), audit.Detail{Method: method})
}

// takeClientResult settles a released client call. Only such a call is running while no run holds the thread.
func (t *thread) takeClientResult(in Input) bool {
	c := t.callThatIs(running)
	if c == nil {
		return false
	}
	read, ok := in.Results[c.ID]
	if !ok {
		return false
	}
	value, failure := read()
	outcome := result{Status: succeeded, Result: value}
	if failure != "" {
		outcome = errorResult(failed, "client_error", failure)
	}
	t.settle(c, outcome, audit.Detail{Method: c.Method})
	// The client wrote this result, so it is not shown it again.
	t.shown = nil
	return true
}
