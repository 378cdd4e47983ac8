package webhooks_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/riverqueue/river"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/outbound"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/webhooks"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listen gives the shop a webhook that refuses its first request, and passes on the bodies that it takes.
func listen(t *testing.T, in *apitest.Install) <-chan []byte {
	verifier, err := standardwebhooks.NewWebhook(in.Credentials.SigningSecret)
	check(t, err)
	bodies := make(chan []byte, 100)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil || !strings.Contains(string(body), r.Header.Get("Webhook-Id")) {
			t.Errorf("a request that is not signed, or not under its own id: %v", err)
		}
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			bodies <- body
		}
	}))
	t.Cleanup(server.Close)
	in.Admin("PATCH", apitest.App, apitest.Input{"webhookUrl": server.URL}).Want(200)
	return bodies
}

// work runs jobs until the shop's events are as done wants them.
func work(t *testing.T, all *apps.Service, done func(webhooks.Delivery) bool) []webhooks.Delivery {
	quick := func(config *river.Config) { config.FetchPollInterval = river.FetchCooldownDefault }
	runner, err := jobs.Start(t.Context(), all.DB, slog.New(slog.NewTextHandler(t.Output(), nil)), webhooks.Job(all), quick)
	check(t, err)
	defer runner.Close()
	ended, cancel := runner.Subscribe(river.EventKindJobCompleted, river.EventKindJobFailed)
	defer cancel()
	for {
		events, err := webhooks.Latest(t.Context(), all.DB, "shop", 100)
		check(t, err)
		if !slices.ContainsFunc(events, func(event webhooks.Delivery) bool { return !done(event) }) {
			return events
		}
		<-ended
	}
}

// No node works jobs while the events are raised, as if each had died straight after its commit.
func TestEachEventArrivesOnceSignedAndWithoutTheConversation(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Advance(apps.BudgetDay(in.Now()).Add(25 * time.Hour).Sub(in.Now()))
	bodies, chat := listen(t, in), in.Chat("ada")
	chat.User.Org = "acme"
	in.Override("expedite", `{"enabled":false,"reason":"walnut \u0000"}`)
	for range 2 {
		in.Model.Script(modeltest.Reply{Status: 400, Error: "bad walnut"}, modeltest.Use("add_note", `{"text":"walnut `+in.Now().String()+`"}`))
		in.Backend.Script(apitest.Answer(500, `{"error":{"message":"lost walnut"}}`))
		chat.Say("walnut")
		chat.Say("walnut again")
		in.Advance(time.Minute)
	}
	var spend apps.Spend
	in.Admin("GET", apitest.App+"/spend", nil).Want(200, `"orgs":[{"org":"acme"`, `"sub":"ada"`, `"budget":2000000`).Decode(&spend)
	in.Admin("PATCH", apitest.App, apitest.Input{"userBudget": spend.App.Tokens + 1, "orgBudget": spend.App.Tokens, "appBudget": spend.App.Tokens * 2}).Want(200)
	for range 2 {
		check(t, webhooks.RaiseBudgets(t.Context(), in.Apps))
	}

	var got []string
	attempts := 0
	for _, delivery := range work(t, in.Apps, func(event webhooks.Delivery) bool { return event.Status == webhooks.Delivered }) {
		attempts += int(delivery.Attempts)
		body := <-bodies
		var event webhooks.Event
		check(t, json.Unmarshal(body, &event))
		if got = append(got, strings.TrimSpace(event.Type+" "+event.Org+" "+event.Sub)); strings.Contains(string(body), "walnut") {
			t.Errorf("an event quotes the conversation: %s", body)
		}
	}
	want := []string{"backend.failing", "budget.nearly_spent acme", "budget.nearly_spent acme ada", "call.unknown acme ada", "call.unknown acme ada", "model.failing", "override.changed"}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" || attempts != len(want)+1 || len(bodies) > 0 {
		t.Errorf("%d attempts, and %d events too many:\n%s", attempts, len(bodies), diff)
	}
}

func TestAWebhookIsBehindTheOutboundGuard(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	listen(t, in)
	in.Override("expedite", `{"enabled":false}`)
	guarded := in.Apps.Config
	guarded.Client = outbound.NewClient(nil)
	work(t, apps.New(guarded), func(event webhooks.Delivery) bool { return event.Attempts > 0 })
	in.Admin("GET", apitest.App+"/events", nil).Want(200, `"status":"pending"`, "--allow-private")
	in.Admin("PATCH", apitest.App, `{"webhookUrl":"nowhere"}`).Want(http.StatusUnprocessableEntity, "webhookUrl")
}

func TestAnEventWithNoWebhookIsSettled(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Override("expedite", `{"enabled":false}`)
	work(t, in.Apps, func(event webhooks.Delivery) bool { return event.Status != webhooks.Pending })
	in.Admin("GET", apitest.App+"/events", nil).Want(200, `"status":"unsent"`, `"action":"expedite"`)
}
