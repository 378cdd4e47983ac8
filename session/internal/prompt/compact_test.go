package prompt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/offer"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session/internal/prompt"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

var (
	largeResult = slices.Repeat([]string{strings.Repeat("x", 100)}, 1000)
	read        = thread.Call{ModelName: "find", Arguments: "{}", Method: risk.Unconfirmed, Reads: true}
	refund      = thread.Call{ModelName: "refund", Arguments: `{"order":"A-17"}`, Method: risk.Tapped}
)

func callsOf(request model.Request) (calls []model.Call) {
	for _, m := range request.Messages {
		calls = append(calls, m.Calls...)
	}
	return calls
}

func TestLargeReadsCostNothingThatWasSaid(t *testing.T) {
	t.Parallel()
	for _, budget := range []int{3000, 24_000, 96_000} {
		c := newChat(budget)
		c.say("ada", "What is open?")
		for range 4 {
			c.call(read, largeResult)
		}
		c.reply("Issue 4. Close it?")
		c.say("ada", "yes do that")
		same(t, fmt.Sprint("in ", budget), words(c.request()), []string{"What is open?", "", "", "", "", "Issue 4. Close it?", "yes do that"})
	}
}

func TestACallIsNotForgottenAmongLargeReads(t *testing.T) {
	t.Parallel()
	for _, budget := range []int{3000, 24_000, 96_000} {
		for _, reads := range []int{4, 60} {
			what := fmt.Sprintf("after %d reads in %d", reads, budget)
			c := newChat(budget)
			c.say("ada", "Refund A-17, then look round.")
			c.call(refund, "refunded")
			for range reads {
				c.call(read, largeResult)
			}
			request := c.request()
			same(t, what, callsOf(request)[0], model.Call{Name: "refund", Arguments: refund.Arguments, Result: `{"status":"succeeded","result":"refunded"}`})
			same(t, "within the budget "+what, prompt.Size(request.Messages...) <= budget, true)
		}
	}
}

func TestResultsGoFirstThenArgumentsAndWordsLast(t *testing.T) {
	t.Parallel()
	c := newChat(12_000)
	var lost []string
	for turn := 0; len(lost) < 3 && turn < 60; turn++ {
		c.say("ada", fmt.Sprint("turn ", turn, strings.Repeat(".", 200)))
		c.call(thread.Call{ModelName: "note", Arguments: `{"order":"A-17","text":"` + strings.Repeat("y", 900) + `"}`}, strings.Repeat("z", 1000))
		c.reply("Noted.")
		request := c.sent.Request
		first := callsOf(request)[0]
		for what, isLost := range map[string]bool{
			"results":   first.Result == `{"bytesLeftOut":1034,"status":"succeeded","more":"sayso_read_result call=r1.0"}`,
			"arguments": first.Arguments == `{"order":"A-17","text":"(902 bytes, left out)"}`,
			"words":     mentions(request, "turn 0.") == 0,
		} {
			if isLost && !slices.Contains(lost, what) {
				lost = append(lost, what)
			}
		}
		same(t, "the model is told of missing words", mentions(request, "earlier messages: left out") == 1, slices.Contains(lost, "words"))
		same(t, "the model knows who asks", mentions(request, "person: {"), 1)
	}
	same(t, "the order", lost, []string{"results", "arguments", "words"})
}

func TestAtSizeALongThreadIsSeldomRewritten(t *testing.T) {
	t.Parallel()
	for what, thread := range map[string]struct{ replyBytes, mostRewrites int }{"past the read window": {10, 7}, "past the budget": {1300, 10}} {
		c, rewrites := newChat(96_000), 0
		for turn := range 300 {
			last := c.sent
			c.say("ada", fmt.Sprint("turn ", turn))
			c.reply(strings.Repeat("a", thread.replyBytes))
			if last != nil && !extends(c.sent.Request, last.Request) {
				rewrites++
			}
			if sent := words(c.sent.Request); len(sent) < min(2*turn, 90) || !strings.HasPrefix(sent[0], "turn") {
				t.Fatalf("%s, turn %d has %d messages, from %.20q", what, turn, len(sent), sent[0])
			}
		}
		if rewrites == 0 || rewrites > thread.mostRewrites {
			t.Errorf("%s, 300 turns had %d rewrites", what, rewrites)
		}
	}
}

func TestALongPasteIsCutBeforeItsTurnIsLost(t *testing.T) {
	t.Parallel()
	c := newChat(12_000)
	c.say("ada", strings.Repeat("log ", 5000))
	c.reply("Shall I file it?")
	c.say("ada", "yes do that")
	same(t, "what follows the paste", words(c.request())[1:], []string{"Shall I file it?", "yes do that"})
}

func TestOldPagesAndDefinitionsMakeWayForTheCurrentOnes(t *testing.T) {
	t.Parallel()
	c := newChat(12_000)
	for turn := range 40 {
		page := fmt.Sprint("page ", turn, strings.Repeat(".", 2000))
		c.next.Page.Context, c.wanted = []thread.Fact{{Value: page}}, []string{"always", fmt.Sprint("a", turn), fmt.Sprint("b", turn)}
		c.say("ada", fmt.Sprint("turn ", turn))
		c.reply("Seen.")
		same(t, "the page and the first words", []int{mentions(c.sent.Request, page), mentions(c.sent.Request, "turn 0")}, []int{1, 1})
		if appended := c.sent.Appended; len(appended) > offer.MaxDefinitions || !slices.Contains(appended, "always") {
			t.Fatalf("turn %d has the definitions %v", turn, appended)
		}
	}
}

func TestAtSizeATurnThatIsTooLongByItselfIsHeldToTheBudget(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("é", 100_000)
	fills := map[string]func(*chat){
		"a long message": func(c *chat) { c.Add(thread.Message{Role: thread.FromUser, Text: long}) },
		"many messages": func(c *chat) {
			for range 48 {
				c.Add(thread.Message{Role: thread.FromUser, Text: long[:4000]})
			}
		},
		"context":      func(c *chat) { c.Turn.Page.Context = []thread.Fact{{Value: long}} },
		"arguments":    func(c *chat) { c.call(thread.Call{ModelName: "note", Arguments: `{"text":"` + long + `"}`}, long) },
		"a long reply": func(c *chat) { c.reply(long) },
	}
	for _, budget := range []int{3000, 96_000} {
		for first, fill := range fills {
			for second, fillMore := range fills {
				what := fmt.Sprintf("%s and %s in %d bytes", first, second, budget)
				c := newChat(budget)
				c.remember(long)
				c.say("ada", "Read this.")
				fill(c)
				fillMore(c)
				c.Add(thread.Message{Role: thread.FromUser, Text: "Sum it up."})
				request := c.request()
				if size := prompt.Size(request.Messages...); size > budget || size < budget/4 {
					t.Errorf("%s take %d", what, size)
				}
				same(t, "the last words of "+what, words(request)[len(request.Messages)-1], "Sum it up.")
				for _, call := range callsOf(request) {
					same(t, "valid arguments in "+what, jsontext.Value(call.Arguments).IsValid(), true)
					same(t, "a well-formed status in "+what, strings.Contains(call.Result, "succeeded") && jsontext.Value(call.Result).IsValid(), true)
				}
			}
		}
	}
}

func TestLongWordsLeaveRoomForTheTurnsResults(t *testing.T) {
	t.Parallel()
	c := newChat(3000)
	c.say("ada", strings.Repeat("a", 9000))
	c.call(read, "first")
	c.call(read, "second")
	sent := words(c.request())
	same(t, "messages", len(sent), 3)
	same(t, "the cut is marked", strings.HasSuffix(sent[0], "of 9000 bytes are shown]"), true)
}
