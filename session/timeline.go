package session

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/jsondepth"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/risk"
)

// Timeline is a thread as those who run the app see it: with what was offered, denied and why.
type Timeline struct {
	ID      uuid.UUID `json:"id"`
	Thread  string    `json:"thread"`
	Org     string    `json:"org,omitempty"`
	Sub     string    `json:"sub"`
	Title   string    `json:"title"`
	Busy    bool      `json:"busy"`
	Moments []Moment  `json:"moments"`
	// Card is the one that is open.
	Card *Card `json:"-"`
	// Failure is how a trial's latest run failed, if it did.
	Failure *fault.Error `json:"-"`
}

// Moment is one message of a thread.
type Moment struct {
	Position int32     `json:"position"`
	At       time.Time `json:"at"`
	// Role is "user", "answer" for words that answered a card, "sentence" for a fixed one, "model", "direct" for a call of the person's own,
	// or "task" for what one assistant handed to another.
	Role      string `json:"role" enum:"user,answer,sentence,model,direct,task"`
	Text      string `json:"text,omitempty"`
	Spoken    bool   `json:"spoken,omitzero"`
	From      *From  `json:"from,omitzero"`
	Routine   bool   `json:"routine,omitzero"`
	Assistant string `json:"assistant,omitempty"`
	// Nested means that it is part of a task.
	Nested bool `json:"nested,omitzero"`
	// Request is set for a reply of the model's. Calls without one were proposed by the person.
	Request  *ModelRequest `json:"request,omitempty"`
	Calls    []CallRecord  `json:"calls,omitempty"`
	Feedback *Feedback     `json:"feedback,omitempty"`
}

// ModelRequest is how the model came to give a reply.
type ModelRequest struct {
	Revision int32 `json:"revision"`
	// Levels are the speaker's and the assistant's, where there are any.
	Levels *risk.Levels `json:"levels,omitzero"`
	// Offered names the actions that the model was shown. It is stored only when it changes.
	Offered               []string    `json:"offered,omitzero"`
	Usage                 model.Usage `json:"usage,omitzero"`
	Milliseconds          int64       `json:"milliseconds"`
	FirstTextMilliseconds int64       `json:"firstTextMilliseconds,omitzero"`
	// Failure is a code, and so is FellBack: why the fallback model answered.
	FellBack string `json:"fellBack,omitempty"`
	Failure  string `json:"failure,omitempty"`
}

// CallRecord is a call, and each step that it took.
type CallRecord struct {
	ID        string         `json:"id"`
	Action    string         `json:"action"`
	Arguments string         `json:"arguments"`
	Status    string         `json:"status"`
	Result    jsontext.Value `json:"result,omitzero"`
	Events    []audit.Event  `json:"events"`
}

var errNoConversation = fault.New(fault.NotFound, "thread_not_found", "There is no such conversation. Its user may have deleted it; its calls stay in the audit.")

// Timeline returns a user's thread to someone who runs the app. Threads are private, so the reading is audited first.
func (s *Service) Timeline(ctx context.Context, app *apps.App, id uuid.UUID, reader string) (Timeline, error) {
	owner, err := s.config.DB.ThreadOwner(ctx, store.ThreadOwnerParams{ID: id, AppID: app.ID})
	if errors.Is(err, pgx.ErrNoRows) || owner.TriedBy != "" {
		return Timeline{}, errNoConversation
	} else if err != nil {
		return Timeline{}, err
	}
	read := audit.Event{At: s.config.Now(), Type: audit.Read, Actor: reader, Org: owner.Org, Thread: owner.Key, Conversation: id}
	if err := audit.Record(ctx, app.ID, read)(s.config.DB.Queries); err != nil {
		return Timeline{}, err
	}
	return s.timeline(ctx, Caller{App: app, User: &identity.User{Org: owner.Org, Sub: owner.Sub}}, owner.Key)
}

func (s *Service) timeline(ctx context.Context, owner Caller, key string) (Timeline, error) {
	t, err := s.read(ctx, owner, reading{key: key, whole: true})
	if err != nil {
		return Timeline{}, err
	}
	events, err := audit.OfConversation(ctx, s.config.DB, owner.App.ID, t.id)
	if err != nil {
		return Timeline{}, err
	}
	eventsOf := map[string][]audit.Event{}
	for _, event := range events {
		eventsOf[event.Call] = append(eventsOf[event.Call], event)
	}
	feedback, err := s.feedbackOf(ctx, t.id)

	var hidden hiddenValues
	for _, c := range t.calls {
		hidden = append(hidden, c.Mask.Values...)
	}
	timeline := Timeline{ID: t.id, Thread: key, Org: owner.User.Org, Sub: owner.User.Sub, Title: hidden.in(t.title), Busy: t.busy(), Card: t.end().Card}
	var offered []string
	for _, m := range t.messages {
		if m.Role == cardShown || m.Role == callShown {
			continue
		}
		moment := Moment{Position: m.position, At: m.at.UTC(), Role: string(m.Role), Text: hidden.in(m.Text), Spoken: m.Spoken,
			From: m.From, Routine: m.Routine, Assistant: m.Assistant, Nested: m.Nested, Request: m.Request, Feedback: feedback[m.position]}
		if m.Request != nil {
			if m.Request.Offered != nil {
				offered = m.Request.Offered
			}
			m.Request.Offered = offered
		}
		for _, c := range callsOf(m.position, t.calls) {
			record := CallRecord{ID: c.ID, Action: c.Action, Arguments: c.Arguments, Status: string(c.Status), Events: eventsOf[c.ID]}
			if c.settled() {
				record.Result = hidden.inJSON(jsontext.Value(jsondepth.FlattenStored(c.result)))
			}
			if len(hidden) > 0 || c.Mask.Arguments != nil {
				record.Arguments = string(hidden.inJSON(c.auditedArguments()))
			}
			moment.Calls = append(moment.Calls, record)
		}
		timeline.Moments = append(timeline.Moments, moment)
	}
	return timeline, err
}
