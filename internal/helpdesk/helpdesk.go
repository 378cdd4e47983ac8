// Package helpdesk passes a conversation to an app's help desk, which is whatever answers at the app's webhook.
//
// An escalation stores no copy of the conversation. Its event carries a sealed key that names one call, and the transcript
// is read from the thread at each fetch. So whatever deletes, erases or masks the thread does the same to the transcript.
package helpdesk

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/webhooks"
	"github.com/sayso-dev/sayso/session"
)

// Lifetime is how long a help desk may fetch a transcript.
const Lifetime = 24 * time.Hour

// Service sends escalations, and serves their transcripts.
type Service struct {
	DB       *store.DB
	Keyring  *seal.Keyring
	Client   *http.Client
	Sessions *session.Service
	// URL is the origin at which a help desk reaches Sayso.
	URL string
	Now func() time.Time
}

// eventData is the data of escalation.requested. It holds none of the conversation's words.
type eventData struct {
	Call          string    `json:"call"`
	Conversation  uuid.UUID `json:"conversation"`
	TranscriptURL string    `json:"transcriptUrl"`
	TranscriptKey string    `json:"transcriptKey,omitempty"`
	ExpiresAt     time.Time `json:"expiresAt"`
}

// Escalate sends the event of a call that its user has tapped. The Result of an outcome that succeeded is a [Ticket].
// Events with the same request have the same id, by which the help desk knows a repeat.
func (s *Service) Escalate(ctx context.Context, call executor.Call, shared bool, request string) executor.Outcome {
	now := s.Now()
	data := eventData{
		Call: call.ID, Conversation: call.Conversation, TranscriptURL: s.URL + "/v1/apps/" + call.App.ID + "/transcript",
		ExpiresAt: now.Add(Lifetime).UTC().Truncate(time.Second),
	}
	event := store.Event{
		ID: uuid.NewSHA1(call.Conversation, []byte(request)), AppID: call.App.ID, Type: "escalation.requested",
		Org: call.User.Org, Sub: call.User.Sub, At: now, Data: store.Document(data),
	}
	var err error
	data.TranscriptKey, err = s.seal(ctx, call.App.ID, access{
		Org: call.User.Org, Sub: call.User.Sub, Permissions: call.User.Permissions,
		Thread: call.Thread, Shared: shared, Call: call.ID, ExpiresAt: data.ExpiresAt,
	})
	if err != nil {
		return executor.Broken("help_desk_unavailable", "The request could not be sent to the help desk.", err)
	}

	sent := webhooks.Ask(ctx, s.Client, call.App, event, store.Document(data))
	var outcome executor.Outcome
	problem := sent.Cause
	switch sent.Status {
	case backend.Succeeded:
		ticket := ReadTicket(sent.Result)
		outcome, problem = executor.Success(ticket), leftOut(sent.Result, ticket)
	case backend.Failed:
		outcome = executor.Failure("help_desk_unavailable", "The help desk could not be reached, or refused the request.")
	default:
		outcome = executor.Outcome{Status: executor.Unknown, Code: sent.Code, Message: "The help desk did not confirm the request, and may or may not have it."}
	}
	outcome.Cause, outcome.Writes = sent.Cause, []store.Write{webhooks.Record(event, sent.Status, problem)}
	return outcome
}
