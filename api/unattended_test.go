package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

var modelDown = modeltest.Reply{Status: http.StatusBadRequest}

func TestABriefThatCouldNotBeWrittenIsStillDue(t *testing.T) {
	in, chat := startDelegated(t, emailAcme)
	chat.Do("PUT", "/brief", `{"enabled":true}`).Want(http.StatusNoContent)
	daily := apitest.Input{"forwardedProps": apitest.Input{"sayso": apitest.Input{"brief": true, "timeZone": "Pacific/Kiritimati"}}}
	wantDue := func(due string) {
		t.Helper()
		chat.Do("GET", "/inbox?timeZone=Pacific/Kiritimati", nil).Want(http.StatusOK, `"due":`+due)
	}
	in.Model.Script(modelDown)
	same(t, "outcome", in.Chat("ada").Send(daily).Outcome, "model_bad_request")
	wantDue("true")

	in.Model.Script(modeltest.Reply{Text: "Today", Hold: make(chan struct{})})
	lapsing := in.Chat("ada")
	lapsing.Start(daily).UntilText("Today")
	wantDue("false")
	// This is what a node that died leaves behind.
	_, err := in.DB.Pool.Exec(t.Context(), "UPDATE threads SET run = 2, lease_until = 'epoch' WHERE run <> 0")
	same(t, "error", err, nil)
	lapsing.Send()
	wantDue("true")

	same(t, "text", in.Chat("ada").Send(daily).Text, "OK.")
	wantDue("false")
}

func TestARoutineThatOnlyReadIsTriedAgainWhenTheModelFails(t *testing.T) {
	in, chat := startWithRoutine(t)
	due := routinesOf(chat)[0].NextAt
	in.Backend.Script(tokenOf(chat))
	in.Model.Script(propose(find), modelDown)
	runDue(t, in.Node)
	same(t, "the last run", routinesOf(chat)[0].LastRun, nil)
	chat.Do("GET", "/threads", nil).Want(http.StatusOK).Lacks("routine_")

	in.Advance(3 * time.Minute)
	in.Backend.Script(tokenOf(chat))
	in.Model.Script(modeltest.Say("Two are late."))
	runDue(t, in.Node)
	routine := routinesOf(chat)[0]
	same(t, "failure", routine.LastRun.Failure, "")
	same(t, "the next time", routine.NextAt, due.Add(24*time.Hour))
	chat.Do("GET", "/threads/"+routine.LastRun.Thread, nil).Want(http.StatusOK, "Two are late.").Lacks("could not get")
}

func TestARoutineThatFailsForGoodSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fail            func(*apitest.Install, *apitest.Chat)
		failure, reason string
		hasThread       bool
	}{
		"after a write, which must not be repeated": {func(in *apitest.Install, chat *apitest.Chat) {
			in.Backend.Script(tokenOf(chat))
			in.Model.Script(modeltest.Use("email", toBo), modelDown)
		}, "model_bad_request", "the assistant was not available", true},
		"an hour after its time": {func(in *apitest.Install, chat *apitest.Chat) {
			in.Advance(time.Hour)
			in.Backend.Script(tokenOf(chat))
			in.Model.Script(modelDown)
		}, "model_bad_request", "the assistant was not available", true},
		"with no token": {func(in *apitest.Install, _ *apitest.Chat) {
			in.Backend.Script(apitest.Answer(http.StatusForbidden, `{"error":{"code":"gone","message":"Gone."}}`))
		}, "token_refused", "you no longer had access", false},
	} {
		t.Run(name, func(t *testing.T) {
			in, chat := startWithRoutine(t)
			c.fail(in, chat)
			runDue(t, in.Node)
			routine := routinesOf(chat)[0]
			same(t, "failure", routine.LastRun.Failure, c.failure)
			has(t, routine.LastRun.Reason, c.reason)
			same(t, "has a thread", routine.LastRun.Thread != "", c.hasThread)
			same(t, "moved on", routine.NextAt.After(in.Now()), true)
		})
	}
}

func TestARoutineIsNeitherAnnouncedNorStartedAgainWhileItRuns(t *testing.T) {
	in, chat := startWithRoutine(t)
	in.Backend.Script(tokenOf(chat), func(w http.ResponseWriter, r *http.Request) {
		same(t, "the last run", routinesOf(chat)[0].LastRun, nil)
		runDue(t, in.Node)
		chat.Do("PATCH", "/routines/"+routinesOf(chat)[0].ID, `{"paused":true}`)
		apitest.Answer(http.StatusOK, `{"result":[]}`)(w, r)
	})
	in.Model.Script(propose(find))
	runDue(t, in.Node)
	same(t, "deliveries", len(in.Backend.Log()), 2)
	has(t, routinesOf(chat)[0].LastRun.Thread, "routine_")
}

func TestNothingPointsAtADeletedThread(t *testing.T) {
	in, chat := startWithRoutine(t)
	in.Backend.Script(tokenOf(chat), apitest.Answer(http.StatusOK, `{"result":null,"undo":{"action":"uncredit","arguments":{},"seconds":600}}`))
	in.Model.Script(modeltest.Use("email", toBo))
	runDue(t, in.Node)
	chat.Thread = routinesOf(chat)[0].LastRun.Thread
	chat.Do("GET", "/activity", nil).Want(http.StatusOK, "undoUntil").Lacks("threadDeleted")

	chat.Do("DELETE", "/threads/"+chat.Thread, nil).Want(http.StatusNoContent)
	chat.Do("GET", "/activity", nil).Want(http.StatusOK, `"threadDeleted":true`).Lacks("undoUntil")
	chat.Do("GET", "/routines", nil).Want(http.StatusOK, `"threadDeleted":true`).Lacks(chat.Thread, "failure")
	chat.Say("a new thread under the old id")
	chat.Do("GET", "/activity", nil).Want(http.StatusOK, `"threadDeleted":true`).Lacks("undoUntil")
}

func TestADelegationThatCouldNeverApplyIsRefused(t *testing.T) {
	in, chat := start(t)
	in.Publish(`
actions:
  - name: ship
    risk: medium
    delegable: true
    parameters:
      $defs: {speed: {enum: [slow, fast]}}
      properties:
        speed: {$ref: "#/$defs/speed"}
        tags: {type: array, items: {type: string, enum: [gift, fragile]}}
        boxes: {type: integer, minimum: 2, maximum: 9}
        size: {enum: [1, 2.50]}
        code: {type: string, minLength: 4, pattern: "^[A-Z]+$"}`)
	for terms, problem := range map[string]string{
		`"scope":{"speed":{"enum":["slow","rocket"]}}`: `speed can never be "rocket": it is one of "slow", "fast"`,
		`"scope":{"speed":{"pattern":"^r"}}`:           "no value that speed can have",
		`"scope":{"tags":{"const":"urgent"}}`:          `tags can never be "urgent"`,
		`"scope":{"boxes":{"const":2.5}}`:              "boxes can never be 2.5",
		`"scope":{"boxes":{"maximum":1}}`:              "no value that boxes can have",
		`"scope":{"boxes":{"minimum":10}}`:             "no value that boxes can have",
		`"scope":{"boxes":{"const":3,"minimum":4}}`:    "no value that boxes can have",
		`"scope":{"size":{"minimum":3}}`:               "no value that size can have",
		`"scope":{"code":{"const":"abcd"}}`:            `code can never be "abcd"`,
		`"scope":{"code":{"maxLength":3}}`:             "no value that code can have",
		`"total":{"argument":"boxes","max":1}`:         "less than a single use",

		`"scope":{"speed":{"pattern":"^f"},"tags":{"enum":["gift"]},"boxes":{"maximum":2},"size":{"minimum":2.5}}`: "",
		`"scope":{"tags":{"const":["gift","fragile"]},"code":{"maxLength":4},"size":{"const":2.5}}`:                "",
	} {
		in.Model.Script(modeltest.Use("sayso_delegate", `{"action":"ship",`+terms+`}`))
		run := chat.Say("go on")
		same(t, "a card for "+terms, run.Card != nil, problem == "")
		told := lastRequest(in).Messages
		has(t, strings.ReplaceAll(told[len(told)-1].Content, `\"`, `"`), problem)
	}
}
