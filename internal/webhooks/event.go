// Package webhooks tells an app's webhook of what needs a person: a request for approval, an unknown call, a failing
// backend, model or speech provider, a budget nearly spent, an override changed.
//
// Each event is a row. A database trigger inserts it in the same transaction as its cause, except for budget
// events, which a periodic job raises, and speech events, which come with the usage that counts the failure.
// Another periodic job, the relay, then queues a job to send each row. An event whose answer a person waits for is
// the exception: [Ask] sends it at once, and its row only records how that went.
package webhooks

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/store"
)

// The statuses of an event.
const (
	Pending   = "pending"
	Delivered = "delivered"
	Failed    = "failed"
	// Unsent means that the app had no webhook.
	Unsent = "unsent"
)

// Event is the body that a webhook gets. It holds no message text and no arguments.
type Event struct {
	ID        string         `json:"id"`
	Type      string         `json:"type" enum:"approval.requested,escalation.requested,call.unknown,backend.failing,model.failing,speech.failing,budget.nearly_spent,override.changed"`
	Timestamp time.Time      `json:"timestamp"`
	App       string         `json:"app"`
	Org       string         `json:"org,omitempty"`
	Sub       string         `json:"sub,omitempty"`
	Data      jsontext.Value `json:"data"`
}

// Delivery is an event, and how sending it has gone.
type Delivery struct {
	Event
	Status   string `json:"status" enum:"pending,delivered,failed,unsent"`
	Attempts int32  `json:"attempts"`
	Failure  string `json:"failure,omitempty" doc:"Why the last attempt failed, or what was wrong with a help desk's answer."`
}

func eventOf(row store.Event) Event {
	return Event{ID: "evt_" + row.ID.String(), Type: row.Type, Timestamp: row.At.UTC(), App: row.AppID, Org: row.Org, Sub: row.Sub, Data: row.Data}
}

// RaiseSpeechFailing returns the step that raises speech.failing, unless this clock hour already has one of that kind.
func RaiseSpeechFailing(ctx context.Context, app, kind string, now time.Time) store.Step {
	return store.Exec(ctx, (*store.Queries).EventRaise, store.EventRaiseParams{
		AppID: app, Type: "speech.failing", Occasion: now.UTC().Format("2006-01-02 15 ") + kind,
		Data: store.Document(map[string]string{"kind": kind}), At: now,
	})
}

// Latest returns an app's newest events.
func Latest(ctx context.Context, db *store.DB, app string, most int32) ([]Delivery, error) {
	rows, err := db.EventListLatest(ctx, store.EventListLatestParams{AppID: app, Most: most})
	deliveries := make([]Delivery, len(rows))
	for i, row := range rows {
		deliveries[i] = Delivery{eventOf(row), row.Status, row.Attempts, row.Failure}
	}
	return deliveries, err
}
