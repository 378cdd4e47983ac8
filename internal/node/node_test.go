package node_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheJobsAreWiredAndFollowTheNodesClock(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(apitest.FullManifest)
	webhook := httptest.NewServer(apitest.Answer(http.StatusNoContent, ""))
	t.Cleanup(webhook.Close)
	in.Admin("PATCH", apitest.App, apitest.Input{"webhookUrl": webhook.URL, "threadDays": 5}).Want(http.StatusOK)
	ada := in.Chat("ada")
	in.Model.Script(modeltest.Use("sayso_schedule", `{"schedule":"0 16 * * *","instruction":"Find walnuts","actions":["find_orders"]}`))
	ada.Send(apitest.Tap(ada.Say("every day").MustCard(), true))
	in.Override("expedite", `{"enabled":false}`)
	in.Admin("GET", apitest.App+"/events", nil).Want(http.StatusOK, `"status":"pending"`)
	if in.Rows()["usage_pending"] == "" {
		t.Fatal("usage was folded before any job ran")
	}

	in.RunJobs()
	in.Admin("GET", apitest.App+"/events", nil).Want(http.StatusOK, `"status":"delivered"`).Lacks(`"status":"pending"`)
	ada.Do("GET", "/threads/"+ada.Thread, nil).Want(http.StatusOK)
	rows := in.Rows()
	if rows["usage_pending"] != "" || !strings.Contains(rows["usage_totals"], "hour") {
		t.Errorf("usage was not folded into hours:\n%s", rows["usage_totals"])
	}

	in.Advance(6 * 24 * time.Hour)
	in.RunJobs()
	ada.Do("GET", "/threads/"+ada.Thread, nil).Want(http.StatusNotFound)
	after := in.Rows()
	if after["routines"] == rows["routines"] {
		t.Error("the routine that was due was not started")
	}
	for line := range strings.Lines(rows["usage_totals"]) {
		if strings.Contains(line, "hour") && strings.Contains(after["usage_totals"], strings.TrimSpace(line)) {
			t.Errorf("an old hour of usage was not pruned: %s", line)
		}
	}
}

func TestANodeRunsItsJobsByItself(t *testing.T) {
	t.Parallel()
	manual := true
	in := apitest.New(t, func(config *node.Config) { config.ManualJobs = manual })
	in.Chat("ada").Say("hello")
	manual = false
	in.AddNode(in.DatabaseURL)
	for deadline := time.Now().Add(time.Minute); in.Rows()["usage_pending"] != ""; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no job has folded the turn's usage")
		}
	}
}

func TestAJobClosesTheDeliveryOfANodeThatCrashed(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	crashing, arrived := in.AddNode(in.DatabaseURL), in.Backend.Hold()
	t.Cleanup(in.Backend.Release)
	in.Model.Script(modeltest.Use("add_note", `{"text":"walnut"}`))
	in.Chat("ada").On(crashing).Start(apitest.Words("go"))
	<-arrived
	crashing.DB.Close()

	in.Advance(time.Minute)
	in.RunJobs()
	in.Admin("GET", apitest.App+"/audit?unresolved=true", nil).Want(http.StatusOK, "run_lapsed")
}
