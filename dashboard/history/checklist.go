package history

import (
	"fmt"
	"slices"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
)

// task is one step in setting an app up.
type task struct {
	apps.Signal
	check apps.Check
	title string
	// failureTitle is the heading shown if the check fails after the app has been set up.
	failureTitle          string
	advice                string
	snippetLabel, snippet string
	done                  bool
}

func (t task) failing() bool { return t.FailedAt.After(t.PassedAt) }

type checklist []task

func (c checklist) complete() bool {
	return !slices.ContainsFunc(c, func(t task) bool { return !t.done && t.check != apps.ModelAnswered })
}

func readChecklist(r *ui.Request) (checklist, error) {
	signals, err := r.Apps.Signals(r.Context(), r.App.ID)
	if err != nil {
		return nil, err
	}
	// A client action is a first call too, though it never reaches the backend.
	succeeded, err := audit.Search(r.Context(), r.DB, r.App.ID, audit.Filter{Status: "succeeded"}, audit.Cursor{}, 1)
	tasks := tasksOf(r.App.ID, r.BaseURL())
	for i := range tasks {
		t := &tasks[i]
		t.Signal = signals[t.check]
		passedByAnyCall := t.check == apps.CallDelivered && len(succeeded.Events) > 0
		t.done = !t.PassedAt.IsZero() || passedByAnyCall
	}
	// A model is usually configured for the whole install, so this step is listed only while it fails.
	return slices.DeleteFunc(tasks, func(t task) bool { return t.check == apps.ModelAnswered && !t.failing() }), err
}

func tasksOf(app, url string) checklist {
	return checklist{{
		check: apps.RegistryPublished, title: "Registry published", failureTitle: "The last publish was refused.",
		advice:       "Tell Sayso what the assistant can do. An SDK publishes from your code; this publishes a manifest with the app's publish key.",
		snippetLabel: "Publish a manifest",
		snippet:      fmt.Sprintf("curl -X PUT %s/v1/apps/%s/registry \\\n  -H \"Authorization: Bearer $SAYSO_PUBLISH_KEY\" \\\n  -H \"Content-Type: application/json\" --data-binary @sayso.json", url, app),
	}, {
		check: apps.TokenVerified, title: "Token verified", failureTitle: "The last user token was rejected.",
		advice:       `Have your backend sign a JWT for the signed-in user with the app's token secret (HS256). It needs "sub" and "exp", and may list "permissions".`,
		snippetLabel: "Check a token",
		snippet:      fmt.Sprintf("curl %s/v1/apps/%s/actions -H \"Authorization: Bearer $USER_TOKEN\"", url, app),
	}, {
		check: apps.WidgetLoaded, title: "Widget loaded", failureTitle: "A page was turned away.",
		advice:       `Add this to a page whose origin is in Settings, and open the assistant. The token URL is yours, and answers {"token": "…"}.`,
		snippetLabel: "Script tag",
		snippet:      fmt.Sprintf("<script defer src=\"%s/widget.js\"\n        data-app=\"%s\" data-token-url=\"/sayso/token\"></script>", url, app),
	}, {
		check: apps.ModelAnswered, title: "Model answered", failureTitle: "The model is failing.",
		advice: "Check the model and its key in Settings.",
	}, {
		check: apps.CallDelivered, title: "First call", failureTitle: "The last delivery to your backend went wrong.",
		advice: "Ask the assistant to do something. A backend action is sent to the backend URL in Settings.",
	}}
}
