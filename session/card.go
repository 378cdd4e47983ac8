package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Card is what the person is shown when a call waits for them. The server writes all of it.
type Card struct {
	ID        string    `json:"id"`
	ExpiresAt time.Time `json:"expiresAt"`
	CardFace
}

// CardFace is the content of a card.
type CardFace struct {
	// Call is the id under which the call appears once it runs.
	Call    string       `json:"call"`
	Action  string       `json:"action"`
	Title   string       `json:"title"`
	Summary string       `json:"summary"`
	Risk    risk.Tier    `json:"risk"`
	Needs   risk.Outcome `json:"needs"`
	// Fields are the preview's, and then every argument.
	Fields       []Field `json:"fields"`
	Warning      string  `json:"warning,omitempty"`
	ConfirmLabel string  `json:"confirmLabel,omitempty"`
	// Queue is set when one reply makes several cards.
	Queue Queue `json:"queue,omitzero"`
	// Repeats is the id of the card that this one asks again.
	Repeats string `json:"repeats,omitempty"`
}

// Field is one line of a card.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Preview marks a line that the backend wrote, as opposed to an argument.
	Preview bool `json:"preview,omitzero"`
}

// Queue is a card's place among those of one reply, counted from 1.
type Queue struct {
	Position int `json:"position"`
	Total    int `json:"total"`
}

func (r *run) openCard(t *thread, c *call, action *registry.Entry, decision risk.Decision) {
	summary, arguments := action.Describe([]byte(c.Arguments))
	face := CardFace{
		Call: c.ID, Action: action.Name, Title: registry.Visible(cmp.Or(action.Title, action.Name)), Summary: summary,
		Risk: action.Effective.Risk, Needs: decision.Outcome, ConfirmLabel: registry.Visible(action.ConfirmLabel),
		Queue: r.queue(t, c), Repeats: c.Repeats,
	}
	if pinned := r.pinned.Action(c.Action).Effective.Risk; face.Risk.Below(pinned) {
		face.Risk = pinned
	}
	face.addPreview(c)
	for _, argument := range arguments {
		face.Fields = append(face.Fields, Field{Name: argument.Name, Value: argument.Value})
	}
	if decision.Reason == mayHaveHappened {
		face.Warning = strings.TrimSpace(sayMayHaveHappened.in(t.Locale) + " " + face.Warning)
	}
	c.Card = Card{ID: newID("card_"), ExpiresAt: r.service.config.Now().Add(cardLifetime).UTC(), CardFace: face}
	why := because(decision)
	why.Card = store.Document(face)
	t.move(c, waiting, why)
	t.show(message{Role: cardShown, Call: c.ID}, c)
}

// queue counts the cards that a reply has had, and those that it would have as things stand.
func (r *run) queue(t *thread, c *call) Queue {
	queue := Queue{Position: 1, Total: 1}
	for _, other := range callsOf(c.reply, t.calls) {
		if other.hasCard() {
			queue.Position++
			queue.Total++
		} else if other.ordinal > c.ordinal {
			if _, decision := r.decide(t, other.Action, other.reply); decision.Outcome.Asks() {
				queue.Total++
			}
		}
	}
	if queue.Total == 1 {
		return Queue{}
	}
	return queue
}
