// Package card describes what a person is shown when a call waits for them, and what their answer means.
//
// Each card is a row of the cards table, with its kind, its expiry and the person whom it asks.
// Inboxes and expiry are queries on that table.
package card

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/file"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	// Lifetime is how long a card waits for its answer.
	Lifetime = 10 * time.Minute
	// RoutineLifetime is longer, since the person was not there when the routine ran.
	RoutineLifetime = 3 * 24 * time.Hour
)

// Card is one request for a person's answer.
type Card struct {
	ID        string    `json:"id"`
	Kind      Kind      `json:"-"`
	ExpiresAt time.Time `json:"expiresAt"`
	Face
	Audiences Audiences `json:"-"`
}

// Face is what a card shows.
type Face struct {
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
	// InSummary names the arguments that Summary is known to hold, which need not be read aloud again.
	InSummary []string `json:"inSummary,omitempty"`
	// Queue is set when one reply makes several cards.
	Queue Queue `json:"queue,omitzero"`
	// Repeats is the id of the card that this one asks again.
	Repeats string `json:"repeats,omitempty"`
	// Delegable means that the person could delegate the action.
	Delegable bool `json:"delegable,omitzero"`
	// Assistant is who proposed the call, and Level is the action's. Both are set only in an app with levels.
	Assistant string      `json:"assistant,omitempty"`
	Level     *risk.Level `json:"level,omitzero"`
	// Agent names the outside agent that proposed the call, if one did.
	Agent string `json:"agent,omitempty"`
	// Grants lists how far the step-up may reach that a tap on this card can give.
	Grants []string `json:"grants,omitempty"`
	// Speaker and Approvers are set in a shared thread. They say whose card it is, and who else can approve it.
	Speaker   *Person `json:"speaker,omitzero"`
	Approvers string  `json:"approvers,omitempty"`
	// ApprovalNote is set if a tap only asks for a second person's approval, and says so in the person's language.
	ApprovalNote string `json:"approvalNote,omitempty"`
	// Choices are the possible answers to a question, which Summary asks.
	Choices []string `json:"choices,omitempty"`
	// Connect is the connection that the person is asked to make.
	Connect *Connection `json:"connect,omitzero"`
	// Hidden means that part of the card is left out, since its reader may not see it.
	Hidden bool `json:"hidden,omitzero"`
	// EditOf is the id of the card that the person edited to get this one.
	EditOf string `json:"editOf,omitempty"`
	Editing
	Batching
}

// How far a step-up may reach: to the thread of its card, or to all of the person's threads.
const (
	GrantThread = "thread"
	GrantOrg    = "org"
)

// Field is one line of a card.
type Field struct {
	Name string `json:"name"`
	// Label is an argument's name in words, to show in place of Name.
	Label string `json:"label,omitempty"`
	Value string `json:"value"`
	// Preview marks a line that the backend wrote, as opposed to an argument.
	Preview bool `json:"preview,omitzero"`
	// Origin is set if the value came from neither the person nor the app, and OriginNote says so in their language.
	Origin     string `json:"origin,omitempty" enum:"read,none"`
	OriginNote string `json:"originNote,omitempty"`
	// Edited marks an argument that the person has changed.
	Edited bool `json:"edited,omitzero"`
	// Files are those that an argument names. Value then has their names.
	Files []file.File `json:"files,omitempty"`
}

// Queue is a card's place among those of one reply, counted from 1.
type Queue struct {
	Position int `json:"position"`
	Total    int `json:"total"`
}

// Person is a user as the others in a shared thread see them.
type Person struct {
	Sub  string `json:"sub"`
	Name string `json:"name,omitempty"`
	// Level is the name of their level. Clients know it as "tier".
	Level string `json:"tier,omitempty"`
}

// Describe writes the summary, the fields and the warning from a call's arguments, and from the backend's preview if there is one.
func (face *Face) Describe(action *registry.Entry, arguments, previewed jsontext.Value) {
	summary, fields := action.Describe(arguments)
	if summary == action.Name {
		summary = face.Title // The action has no wording of its own, and the title is its name in words.
	}
	preview, _ := delivery.ReadPreview(previewed) // A preview was checked when it arrived, so an error means that there is none.
	face.Summary, face.Warning, face.Fields = cmp.Or(registry.Visible(preview.Summary), summary), registry.Visible(preview.Warning), nil
	if preview.Summary == "" {
		face.InSummary = action.SummarisedArguments()
	}
	for _, field := range preview.Fields {
		face.Fields = append(face.Fields, Field{Name: registry.Visible(field.Name), Value: registry.Visible(field.Value), Preview: true})
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	labels := Labels(action, names)
	for _, field := range fields {
		face.Fields = append(face.Fields, Field{Name: field.Name, Label: labels[field.Name], Value: field.Value})
	}
}

// WarnOfRepeat says ahead of the face's own warning that the same call may already have had its effect.
func (face *Face) WarnOfRepeat(locale string) {
	face.Warning = strings.TrimSpace(sentence.MayHaveHappened.In(locale) + " " + face.Warning)
}

// ShownFields returns the fields that the widget draws. It leaves out a built-in's arguments, because the preview says
// the same in plain words. One that has an origin to warn of stays.
func (face *Face) ShownFields() []Field {
	if !registry.IsBuiltIn(face.Action) {
		return face.Fields
	}
	return slices.DeleteFunc(slices.Clone(face.Fields), func(field Field) bool { return !field.Preview && field.Origin == "" })
}

// Caption is what people read beside the field's value.
func (f Field) Caption() string { return cmp.Or(f.Label, f.Name) }
