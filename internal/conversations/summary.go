package conversations

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session"
)

const (
	recentCalls = 3
	// eventsPerCall covers a call that waited, was refused once, ran and ended.
	eventsPerCall = 4
)

// Conversation is one line of a list of conversations.
type Conversation struct {
	ID         uuid.UUID    `json:"id"`
	Thread     string       `json:"thread"`
	Org        string       `json:"org,omitempty"`
	Sub        string       `json:"sub"`
	Agent      string       `json:"agent,omitempty" doc:"The name of the outside agent that began its latest turn."`
	StartedAt  time.Time    `json:"startedAt"`
	UpdatedAt  time.Time    `json:"updatedAt"`
	Calls      []RecentCall `json:"calls" doc:"The last three at most, newest first."`
	ThumbsUp   int64        `json:"thumbsUp"`
	ThumbsDown int64        `json:"thumbsDown"`
	FoundAt    *int32       `json:"foundAt,omitzero" doc:"In a search, the position of the message by which all its words had been said."`
}

// RecentCall is a call, with the status of its last event.
type RecentCall struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	Status string `json:"status"`
}

func summarise(ctx context.Context, db *store.DB, threads []uuid.UUID) ([]Conversation, error) {
	rows, err := db.ConversationDescribe(ctx, store.ConversationDescribeParams{Ids: threads, MostEvents: recentCalls * eventsPerCall})
	summaries := make([]Conversation, len(rows))
	for i, row := range rows {
		var events, calls []RecentCall
		if err := json.Unmarshal(row.Events, &events); err != nil {
			return nil, err
		}
		for _, event := range events {
			if len(calls) < recentCalls && !slices.ContainsFunc(calls, func(c RecentCall) bool { return c.ID == event.ID }) {
				calls = append(calls, event)
			}
		}
		summaries[i] = Conversation{
			ID: row.ID, Thread: row.Key, Org: row.Org, Sub: row.Sub, Agent: row.Agent, StartedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(),
			Calls: calls, ThumbsUp: row.Ups, ThumbsDown: row.Downs,
		}
	}
	return summaries, err
}

// Rating is a thumb that a user gave to the message at a position.
type Rating struct {
	Conversation uuid.UUID
	Position     int32
	Sub          string
	Rating       string
	Comment      string
	At           time.Time
}

// RecentRatings returns an app's newest ratings, with sensitive values masked in their comments.
func RecentRatings(ctx context.Context, db *store.DB, sessions *session.Service, app *apps.App, most int32) ([]Rating, error) {
	rows, err := db.ConversationListFeedback(ctx, store.ConversationListFeedbackParams{AppID: app.ID, Most: most})
	ratings := make([]Rating, len(rows))
	for i, row := range rows {
		if row.Comment != "" {
			if row.Comment, err = sessions.Mask(ctx, app, row.ThreadID, row.Comment); err != nil {
				return nil, err
			}
		}
		ratings[i] = Rating{Conversation: row.ThreadID, Position: row.Position, Sub: row.Sub, Rating: row.Rating, Comment: row.Comment, At: row.At.UTC()}
	}
	return ratings, err
}
