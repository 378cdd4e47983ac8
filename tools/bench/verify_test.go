package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func checkFault(t *testing.T, err error, want string) {
	t.Helper()
	wrongMessage := err != nil && !strings.Contains(err.Error(), want)
	if (err == nil) != (want == "") || wrongMessage {
		t.Errorf("got %v, want a fault with %q", err, want)
	}
}

func TestClientRefusesAnIncompleteTurn(t *testing.T) {
	t.Parallel()
	text := func(text string) string { return fmt.Sprintf(`{"type":"TEXT_MESSAGE_CONTENT","delta":%q}`, text) }
	result := func(content string) string { return fmt.Sprintf(`{"type":"TOOL_CALL_RESULT","content":%q}`, content) }
	const started, finished = `{"type":"TOOL_CALL_START"}`, `{"type":"RUN_FINISHED"}`
	for name, test := range map[string]struct {
		events []string
		want   string
	}{
		"whole":          {[]string{started, result(receiptFor("A")), text(replyText), finished}, ""},
		"a word short":   {[]string{started, result(receiptFor("A")), text(strings.Join(replyWords[1:], "")), finished}, "not the model's"},
		"unfinished":     {[]string{started, result(receiptFor("A")), text(replyText)}, "ended before"},
		"no call":        {[]string{text(replyText), finished}, "0 calls"},
		"another result": {[]string{started, result(receiptFor("B")), text(replyText), finished}, "did not run"},
		"failed":         {[]string{`{"type":"RUN_ERROR"}`}, "run failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply, err := readReply(strings.NewReader("data: "+strings.Join(test.events, "\n\ndata: ")), func() {})
			if err == nil {
				err = reply.verify(toolTurn, "A")
			}
			checkFault(t, err, test.want)
		})
	}
}

func TestModelRefusesAnIncompleteRequest(t *testing.T) {
	t.Parallel()
	say := func(role, content string) object { return object{"role": role, "content": content} }
	prompt := func(kind turnKind, earlier int) object {
		return say("user", fmt.Sprintf(promptFormat, kind, earlier, "A"))
	}
	for name, test := range map[string]struct {
		tools    int
		messages []object
		want     string
	}{
		"whole":              {actionCount, []object{prompt(toolTurn, 0), say("tool", receiptFor("A"))}, ""},
		"a tool short":       {actionCount - 1, []object{prompt(textTurn, 0)}, "49 tools"},
		"no history":         {actionCount, []object{prompt(textTurn, 1)}, "0 replies"},
		"no earlier result":  {actionCount, []object{say("assistant", replyText), prompt(toolTurn, 1)}, "0 results"},
		"a long thread, cut": {actionCount, append(slices.Repeat([]object{say("assistant", replyText)}, minHistoryTurns), prompt(textTurn, 1000)), ""},
		"cut too short":      {actionCount, []object{say("assistant", replyText), prompt(textTurn, 1000)}, "1 replies"},
		"a failed call":      {actionCount, []object{prompt(toolTurn, 0), say("tool", "failed")}, "did not run"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body, err := json.Marshal(object{"tools": make([]object, test.tools), "messages": test.messages})
			if err != nil {
				t.Fatal(err)
			}
			var request modelRequest
			if err := json.Unmarshal(body, &request); err != nil {
				t.Fatal(err)
			}
			_, err = request.check()
			checkFault(t, err, test.want)
		})
	}
}
