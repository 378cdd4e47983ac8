package session

import (
	"context"
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/words"
	"github.com/sayso-dev/sayso/risk"
)

// answered is how the caller has just agreed to a card, for the gate to weigh.
type answered struct {
	method risk.Method
	// grant is the reach of the step-up that came with a tap, if one did.
	grant string
}

func answerIn(messages []UserMessage) words.Answer {
	if len(messages) == 0 {
		return words.Other
	}
	texts := make([]string, len(messages))
	for i, m := range messages {
		texts[i] = m.Text
	}
	return words.ReadAnswer(texts...)
}

// cardMeant returns the open card that an input is about: the one whose button was pressed, or else the
// caller's own, or else the only one that it names. Stock clients name every open card in every input.
func (t *thread) cardMeant(in Input, sub string) *call {
	var own *call
	var named []*call
	for _, c := range t.cards() {
		switch button := in.Buttons[c.Card.ID]; {
		case button.pressed():
			return c
		case c.Speaker == sub:
			own = c
		case button == Dismiss:
			named = append(named, c)
		}
	}
	if len(named) == 1 && (own == nil || in.Buttons[own.Card.ID] == 0) {
		return named[0]
	}
	return own
}

// button returns what was pressed on a card. A typed answer that is sent a second time still
// carries its Dismiss, which must not then pass for a decline. Nor does one for someone else's card.
func (t *thread) button(c *call, in Input, sub string, said words.Answer) Button {
	button := in.Buttons[c.Card.ID]
	if button != Dismiss || said != words.Other {
		return button
	}
	repeated := len(in.Messages) > 0 && slices.ContainsFunc(t.messages, func(m message) bool {
		return m.id == in.Messages[len(in.Messages)-1].ID && m.Role == answerToCard
	})
	if repeated || c.Speaker != sub {
		return Unclear
	}
	return Decline
}

// mayAnswer holds for a card's speaker. In a shared thread it also holds for an owner, if the card
// is a question, and for anyone who may run its action themselves.
func (r *run) mayAnswer(t *thread, c *call) bool {
	if !r.borrowed(t) {
		return true
	}
	if c.Action == askUserName {
		return r.caller.isOwner()
	}
	_, decision := r.decideFor(r.authorityOf(t, r.caller.User), t, c.Action, c.reply)
	return decision.Outcome != risk.Deny
}

func (r *run) takeAnswer(ctx context.Context, t *thread, c *call, in Input, messages []UserMessage, said words.Answer) (isNew bool, err error) {
	button := t.button(c, in, r.caller.User.Sub, said)
	question := c.Card.Choices != nil
	if said == words.Other && (in.Spoken || !button.pressed()) || button == Choose && !question || button == Approve && question {
		return false, nil
	}
	if err := r.pin(ctx, t); err != nil {
		return false, err
	}
	if !r.mayAnswer(t, c) {
		r.refusal = sayCannotAnswer
		return false, nil
	}
	for _, m := range messages {
		t.add(r.wordsOf(t, answerToCard, m, in))
		t.Turn.Spoken = in.Spoken
	}
	t.Turn.Requests = 0
	switch {
	case in.Spoken && button != Dismiss:
		// The person began to speak before the card was shown.
	case said == words.No:
		t.decline(c, in.wordsMethod())
	case button == Decline:
		t.decline(c, risk.Tapped)
	case button == Choose:
		return t.takeChoice(c, in.Choice), nil
	case button == Approve:
		t.answer = answered{risk.Tapped, in.Grant}
	case button == Dismiss:
		t.answer = answered{method: in.wordsMethod()}
	}
	// A yes that names no card sets nothing, so the gate asks again.
	return true, nil
}

func (t *thread) decline(c *call, method risk.Method) {
	t.settle(c, errorResult(declined, "declined", "The person declined, so the call did not run. Do not propose it again unless they ask."), audit.Detail{Method: method})
}
