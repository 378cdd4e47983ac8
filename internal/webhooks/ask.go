package webhooks

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/store"
)

// Ask sends an event at once, and only once, for a person who waits on the answer. The webhook gets sent as the event's
// data, so that a secret can be sent and not stored.
func Ask(ctx context.Context, client *http.Client, app *apps.App, row store.Event, sent jsontext.Value) backend.Outcome {
	event := eventOf(row)
	event.Data = sent
	ctx, cancel := context.WithTimeout(ctx, sendTimeLimit)
	defer cancel()
	return backend.Ask(ctx, client, targetOf(app, row.At), event.ID, store.Document(event))
}

// Record returns the write that lists an event which [Ask] has sent, with any problem that its answer had.
func Record(row store.Event, answered backend.Status, problem string) store.Write {
	status := Failed
	if answered == backend.Succeeded {
		status = Delivered
	}
	return store.NewWrite((*store.Queries).EventRecordSent, store.EventRecordSentParams{
		ID: row.ID, AppID: row.AppID, Type: row.Type, Occasion: eventOf(row).ID, Org: row.Org, Sub: row.Sub, Data: row.Data, At: row.At,
		Status: status, Failure: store.Text(problem),
	})
}
