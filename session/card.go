package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/delivery"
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
	// Delegable means that the person could delegate the action.
	Delegable bool `json:"delegable,omitzero"`

	// Assistant and Level are set where there are levels. The second is the action's.
	Assistant string      `json:"assistant,omitempty"`
	Level     *risk.Level `json:"level,omitzero"`
	// Grants are the reaches that a tap may ask for, on a step-up card.
	Grants []string `json:"grants,omitempty"`
	// Speaker and Approvers are set in a shared thread: whose card it is, and who else can approve it.
	Speaker   *From  `json:"speaker,omitzero"`
	Approvers string `json:"approvers,omitempty"`
	// Choices make the card a question, which Summary asks.
	Choices []string `json:"choices,omitempty"`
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
	own := builtinNamed(c.Action) != nil
	face.Delegable = !own && !r.borrowed(t) && r.mayDelegate(t, c.Action)
	if r.caller.App.Live.HasLevels() && !own {
		face.Assistant, face.Level = t.assistants()[len(t.Turn.Tasks)], new(r.levelOf(t, c.Action))
		if t.shared {
			face.Approvers = sayApprovers.with(t.Locale, strings.ToLower(face.Level.Name()))
		}
	}
	if decision.Reason == risk.StepUpRequired && face.Level != nil && !r.caller.trial() {
		face.Grants = []string{GrantThread, GrantOrg}
	}
	why := because(decision)
	why.Card, why.Explanation = c.auditedCard(face, action), c.undelegated
	r.wait(t, c, face, why)
}

func (r *run) wait(t *thread, c *call, face CardFace, why audit.Detail) {
	if t.shared {
		face.Speaker = &From{Sub: t.Turn.Speaker.Sub, Name: t.Turn.Speaker.Name}
	}
	lifetime := cardLifetime
	if t.Turn.Routine != nil {
		lifetime = routineCardLifetime
	}
	c.Card = Card{ID: newID("card_"), ExpiresAt: r.service.config.Now().Add(lifetime).UTC(), CardFace: face}
	t.move(c, waiting, why)
	t.show(message{Role: cardShown, Call: c.ID}, c)
}

// describe writes what a card says of the arguments, and of the backend's preview if there is one.
func (face *CardFace) describe(action *registry.Entry, arguments, previewed jsontext.Value) {
	summary, fields := action.Describe(arguments)
	preview, _ := delivery.ReadPreview(previewed)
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
