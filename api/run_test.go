package api_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
)

func stop(t *testing.T, chat *apitest.Chat) {
	t.Helper()
	chat.Do("POST", "/threads/"+chat.Thread+"/stop", nil).Want(http.StatusNoContent)
}

func TestAReplyOutlivesAReloadUntilItIsStopped(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"the same node", "another node"} {
		t.Run(where, func(t *testing.T) {
			in, chat := start(t)
			cancelled := make(chan struct{})
			in.Model.Script(modeltest.Reply{Text: "Once upon a time", Hold: make(chan struct{}), Cancelled: cancelled})
			chat.Start(apitest.Words("a story")).UntilText("Once upon a time").Drop()

			if where == "another node" {
				chat = chat.On(in.AddNode(in.DatabaseURL))
			}
			reloaded := chat.Start()
			if where == "the same node" {
				reloaded.UntilText("Once upon a time")
			}
			chat.Do("POST", "/agent", chat.Body(apitest.Words("too soon"))).Want(http.StatusConflict, "thread_busy")
			stop(t, chat)
			<-cancelled
			same(t, "text after the reload", reloaded.Finish().Text, "Once upon a time")
			same(t, "snapshot", len(reloaded.Snapshot), 1)

			chat.Say("go on")
			lines(t, "history", history(t, in), "user: a story", "assistant: Once upon a time", "user: go on")
		})
	}
}

func TestAFollowerGetsTheCardButNoClientAction(t *testing.T) {
	in, chat := start(t)
	for _, call := range []modeltest.Call{refund, filter} {
		hold := make(chan struct{})
		in.Model.Script(modeltest.Reply{Text: "First", Hold: hold, Then: " and last.", Calls: []modeltest.Call{call}})
		starter := chat.Start(apitest.Words("go")).UntilText("First")
		followers := []*apitest.Run{chat.Start(), chat.On(in.AddNode(in.DatabaseURL)).Start()}
		close(hold)
		starter.Finish()
		for _, follower := range followers {
			same(t, "text", follower.Finish().Text, "First and last.")
			same(t, "card", follower.Card, starter.Card)
			lacks(t, follower.Raw, "filter_table")
		}
	}
}

func TestStopWithdrawsAnOpenCard(t *testing.T) {
	in, chat, card := startWithCard(t, refund, note)
	stop(t, chat)
	chat.Send(apitest.Tap(card, true))
	lines(t, "audit", in.CallLog(), "refund_order waiting", "refund_order withdrawn", "add_note withdrawn")
}

func TestStopLetsADeliveryFinishAndStartsNoOther(t *testing.T) {
	in, chat := start(t)
	arrived := in.Backend.Hold()
	in.Model.Script(propose(note, find))
	run := chat.Start(apitest.Words("go"))
	<-arrived
	stop(t, chat.On(in.AddNode(in.DatabaseURL)))
	in.Backend.Release()

	same(t, "outcome", run.Finish().Outcome, "cancelled")
	lines(t, "audit", in.CallLog(), "add_note running", "add_note succeeded", "find_orders withdrawn")
	same(t, "model requests", len(in.Model.Requests()), 1)
}

func TestDeletingAThreadKeepsItsAudit(t *testing.T) {
	in, chat := start(t)
	arrived := in.Backend.Hold()
	in.Model.Script(propose(note))
	run := chat.Start(apitest.Words("go"))
	<-arrived
	chat.Do("DELETE", "/threads/"+chat.Thread, nil).Want(http.StatusNoContent)
	in.Backend.Release()
	run.Finish()

	chat.Do("GET", "/threads/"+chat.Thread, nil).Want(http.StatusNotFound)
	lines(t, "audit", in.CallLog(), "add_note running", "add_note succeeded")
	chat.Say("anew")
	lines(t, "history", history(t, in), "user: anew")
}

func TestAProviderErrorLeavesTheThreadFree(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(modeltest.Reply{Status: 400}, modeltest.Reply{Text: "Half a", Drop: true}, modeltest.Reply{})
	same(t, "outcome", chat.Say("one").Outcome, "model_bad_request")
	same(t, "outcome", chat.Say("two").Outcome, "model_interrupted")
	same(t, "outcome", chat.Say("three").Outcome, "model_silent")
	same(t, "outcome", chat.Say("four").Outcome, "success")
	lines(t, "history", history(t, in), "user: one", "user: two", "assistant: Half a", "user: three", "user: four")
}

func TestARunThatAnswersACardNeverEndsInAnError(t *testing.T) {
	in, chat, card := startWithCard(t, refund)
	in.Model.Script(modeltest.Reply{Status: 400})
	run := chat.Send(apitest.Tap(card, true))
	same(t, "outcome", run.Outcome, "success")
	has(t, run.Text, "This went through: Refund an order.")
	chat.Do("GET", "/threads/"+chat.Thread, nil).Want(200, run.Text)
}

func TestTheRunOfACrashedNodeIsClosedByWhoeverComesNext(t *testing.T) {
	in, chat := start(t)
	crashing := in.AddNode(in.DatabaseURL)
	arrived := in.Backend.Hold()
	t.Cleanup(in.Backend.Release)
	in.Model.Script(propose(note, find))
	chat.On(crashing).Start(apitest.Words("go"))
	<-arrived
	crashing.DB.Close()

	chat.Do("POST", "/agent", chat.Body(apitest.Words("too soon"))).Want(http.StatusConflict)
	in.Advance(30 * time.Second)
	chat.Say("hello?")
	lines(t, "history", history(t, in), "user: go", "add_note unknown", "find_orders withdrawn", "user: hello?")
	same(t, "deliveries", len(in.Backend.Deliveries()), 1)
}

func TestADeliveryOfACrashedNodeBecomesUnknownThoughNobodyReturns(t *testing.T) {
	t.Parallel()
	for _, shared := range [][]string{nil, {"thread"}} {
		in := apitest.New(t)
		chat, crashing := in.Chat("ada"), in.AddNode(in.DatabaseURL)
		chat.Thread, chat.User.Org, chat.User.SharedThreads = "thread", "acme", shared
		arrived := in.Backend.Hold()
		t.Cleanup(in.Backend.Release)
		in.Model.Script(propose(note))
		chat.On(crashing).Start(apitest.Words("go"))
		<-arrived
		crashing.DB.Close()

		same(t, "error", in.Sessions.CloseOverdue(t.Context()), nil)
		lines(t, "while its lease holds", in.CallLog(), "add_note running")
		in.Advance(30 * time.Second)
		same(t, "error", in.Sessions.CloseOverdue(t.Context()), nil)
		lines(t, "after it", in.CallLog(), "add_note running", "add_note unknown")
		in.Admin("GET", apitest.App+"/audit?unresolved=true", nil).Want(http.StatusOK, `"actor":"ada"`, "run_lapsed")
	}
}

func TestALongRunKeepsItsLeaseUntilItsTimeIsUp(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(modeltest.Reply{Text: "Thinking", Hold: make(chan struct{})})
	run := chat.Start(apitest.Words("go")).UntilText("Thinking")

	in.Advance(20 * time.Second)
	for renewed := false; !renewed; time.Sleep(20 * time.Millisecond) {
		err := in.DB.Pool.QueryRow(t.Context(), "SELECT lease_until > now() + '15 seconds' FROM threads").Scan(&renewed)
		same(t, "error", err, nil)
	}
	in.Advance(10 * time.Second)
	chat.Do("GET", "/threads/"+chat.Thread, nil).Want(200, `"busy":true`)

	in.Advance(5 * time.Minute)
	same(t, "outcome", run.Finish().Outcome, "run_timed_out")
}

func TestARestartEndsARunAndLeavesTheThreadFree(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(modeltest.Reply{Text: "Thinking", Hold: make(chan struct{})})
	run := chat.Start(apitest.Words("go")).UntilText("Thinking")
	in.Shutdown()
	same(t, "outcome", run.Finish().Outcome, "shutting_down")
	same(t, "the next reply", chat.On(in.AddNode(in.DatabaseURL)).Say("again").Text, "OK.")
}

func TestARunEndsAfterTwentyModelRequests(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(slices.Repeat([]modeltest.Reply{propose(find)}, 30)...)
	has(t, chat.Say("loop").Text, "too many steps")
	same(t, "model requests", len(in.Model.Requests()), 20)
}

func TestASlowActionKeepsTheConnectionAlive(t *testing.T) {
	in, chat := start(t)
	in.Backend.Hold()
	in.Model.Script(modeltest.Reply{Text: "Looking.", Calls: []modeltest.Call{find}})
	run := chat.Start(apitest.Words("find")).UntilText("Looking.")
	run.Until(func() bool { return len(run.Raw) > 12 && run.Raw[len(run.Raw)-12:] == ": heartbeat\n" })
	in.Backend.Release()
	run.Finish()

	header := in.Do("POST", apitest.App+"/agent", chat.Token(), chat.Body(), "Accept-Encoding", "gzip").Header
	has(t, header.Get("Cache-Control"), "no-transform")
	same(t, "buffering", header.Get("X-Accel-Buffering"), "no")
	same(t, "encoding", header.Get("Content-Encoding"), "")
}

func TestARetriedMessageIsASync(t *testing.T) {
	in, chat := start(t)
	hello := apitest.Words("hello")
	same(t, "snapshot of a first message", chat.Send(hello).Snapshot, nil)
	same(t, "snapshot of its repeat", len(chat.Send(hello).Snapshot), 2)
	same(t, "model requests", len(in.Model.Requests()), 1)
}

func TestASnapshotComesOnlyWhenTheClientLacksSomething(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(propose(find))
	chat.Say("one")
	var held []apitest.Input
	for _, message := range chat.Send().Snapshot {
		held = append(held, apitest.Input{"id": message.ID, "role": message.Role, "toolCallId": message.ToolCallID})
	}
	next := apitest.Input{"messages": append(held, apitest.Input{"id": "two", "role": "user", "content": "two"})}
	lacks(t, chat.Send(next).Raw, "MESSAGES_SNAPSHOT")

	forgetful := chat.Say("three")
	has(t, forgetful.Raw, `"messages":[]`)
	same(t, "snapshot", len(forgetful.Snapshot), 7)
}

func TestTurnsAreLimitedForEachUserOverAllNodes(t *testing.T) {
	t.Parallel()
	in := apitest.New(t, func(config *node.Config) { config.TurnsPerMinute = 2 })
	chat, elsewhere := in.Chat("ada"), in.Chat("ada").On(in.AddNode(in.DatabaseURL))
	elsewhere.Say("one")
	in.Model.Script(propose(expedite))
	card := chat.Say("two").MustCard()

	for _, limited := range []*apitest.Chat{chat, elsewhere} {
		limited.Do("POST", "/agent", limited.Body(apitest.Words("three"))).Want(http.StatusTooManyRequests, "rate_limited")
		limited.Do("GET", "/threads/"+limited.Thread, nil).Want(200, `"busy":false`).Lacks("three")
	}
	chat.Send(apitest.Words("yes"), apitest.About(card))
	same(t, "deliveries", len(in.Backend.Deliveries()), 1)
	in.Chat("bob").Say("one")
	in.Advance(time.Minute)
	chat.Say("three")
}
