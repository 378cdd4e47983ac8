package session

import (
	"context"
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/words"
	"github.com/sayso-dev/sayso/registry"
)

// take applies an input to the thread in memory, and reports whether it held anything to act on.
// It works out what the person meant; whether a call may then run is for the gate.
func (r *run) take(ctx context.Context, t *thread, in Input, outOfReach error) (isNew bool, err error) {
	messages := t.newMessages(in)
	if len(messages) > maxNewMessages {
		return false, fault.New(fault.TooLarge, "too_many_messages", "An input holds %d new messages at most. Send fewer at a time.", maxNewMessages)
	}
	card, said := t.cardMeant(in, r.caller.User.Sub), answerIn(messages)
	namesClosedCard := len(in.Buttons) > 0 && !slices.ContainsFunc(t.cards(), func(c *call) bool { return in.Buttons[c.Card.ID] != 0 })
	if in.Routine != nil || card != nil && card.Card.Choices != nil || card == nil && !namesClosedCard {
		said = words.Other
	}
	own, err := r.ownCall(t, in)
	if err != nil {
		return false, err
	}

	switch {
	case len(messages) > 0 && said == words.Other, len(messages) == 0 && own != nil:
		if t.busy() {
			return false, errBusy
		}
		if (len(messages) > 0 || in.Brief) && outOfReach != nil {
			return false, outOfReach
		}
		return true, r.takeTurn(ctx, t, in, messages, own)
	case t.busy():
		if card != nil && !namesClosedCard && (said != words.Other || t.button(card, in, r.caller.User.Sub, said).pressed()) {
			// Someone else's run holds a shared thread, and the card is still open.
			return false, errBusy
		}
		return false, nil
	case r.takeClientResult(t, in):
		isNew = true
	case card != nil && !namesClosedCard:
		t.focus(card.Turn)
		if isNew, err = r.takeAnswer(ctx, t, card, in, messages, said); err != nil {
			return false, err
		}
	}
	if isNew && !r.borrowed(t) {
		t.Turn.Page.update(in.Page)
	}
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

// takeTurn ends the speaker's own open turn, and nobody else's, and begins one from their words or their call.
func (r *run) takeTurn(ctx context.Context, t *thread, in Input, words []UserMessage, own *ownCall) error {
	if t.focusOn(r.caller.User.Sub) {
		r.takeClientResult(t, in)
		if c := t.callThatIs(running); c != nil {
			t.abandon(c, "no_client_result")
			// The client may never have had the call, so it gets call and result together, in a snapshot.
			t.shown = nil
		}
		t.endTurn("new_message")
	}
	t.beginTurn(r.caller, in, t.length, r.service.config.Now())
	t.spendsTurn, t.needsBudget = true, len(words) > 0
	for _, m := range words {
		t.add(r.wordsOf(t, fromUser, m, in))
	}
	err := r.pin(ctx, t)
	if len(words) == 0 && err == nil {
		own.propose(r, t)
	}
	return err
}

// wordsOf labels a message with its speaker where there may be several.
func (r *run) wordsOf(t *thread, role role, words UserMessage, in Input) message {
	m := message{id: words.ID, Role: role, Text: words.Text, Spoken: in.Spoken, Routine: in.Routine != nil}
	if t.shared {
		m.From = r.from()
	}
	return m
}

func (r *run) from() *From {
	from := &From{Sub: r.caller.User.Sub, Name: r.caller.User.Name}
	if live := r.caller.App.Live; live.HasLevels() {
		from.Tier = LevelOf(live, r.caller.User).Name()
	}
	return from
}

// takeClientResult settles a client call that was released to this user.
func (r *run) takeClientResult(t *thread, in Input) bool {
	c := t.findCall(func(c *call) bool {
		return c.Status == running && c.Kind == registry.Client && c.By == r.caller.User.Sub && in.Results[c.ID] != nil
	})
	if c == nil {
		return false
	}
	t.focus(c.Turn)
	value, failure := in.Results[c.ID]()
	outcome := result{Status: succeeded, Result: value}
	if failure != "" {
		outcome = errorResult(failed, "client_error", failure)
	}
	t.settle(c, outcome, audit.Detail{Method: c.Method})
	// The client wrote this result, so it is not shown it again.
	t.shown = nil
	return true
}
