package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/backend"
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
	face := CardFace{
		Call: c.ID, Action: action.Name, Title: registry.Visible(cmp.Or(action.Title, action.Name)),
		Risk: action.Effective.Risk, Needs: decision.Outcome, ConfirmLabel: registry.Visible(action.ConfirmLabel),
		Queue: r.queue(t, c), Repeats: c.Repeats,
	}
	if pinned := r.pinned.Action(c.Action); pinned != nil && face.Risk.Below(pinned.Effective.Risk) {
		face.Risk = pinned.Effective.Risk
	}
	face.describe(action, []byte(c.Arguments), c.Preview)
	if decision.Reason == mayHaveHappened {
		face.Warning = strings.TrimSpace(sayMayHaveHappened.in(t.Locale) + " " + face.Warning)
	}
	c.Card = Card{ID: newID("card_"), ExpiresAt: r.service.config.Now().Add(cardLifetime).UTC(), CardFace: face}
	why := because(decision)
	why.Card = c.auditedCard(action)
	t.move(c, waiting, why)
	t.show(message{Role: cardShown, Call: c.ID}, c)
}

// describe writes what a card says of the arguments, and of the backend's preview if there is one.
func (face *CardFace) describe(action *registry.Entry, arguments, previewed jsontext.Value) {
	summary, fields := action.Describe(arguments)
	preview, _ := backend.ReadPreview(previewed)
	face.Summary, face.Warning = cmp.Or(registry.Visible(preview.Summary), summary), registry.Visible(preview.Warning)
	for _, field := range preview.Fields {
		face.Fields = append(face.Fields, Field{Name: registry.Visible(field.Name), Value: registry.Visible(field.Value), Preview: true})
	}
	for _, field := range fields {
		face.Fields = append(face.Fields, Field{Name: field.Name, Value: field.Value})
	}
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
