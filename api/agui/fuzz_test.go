package agui_test

import (
	"errors"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/api/agui"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/session"
)

// FuzzInput holds that nothing but a resolved "approved": true is a tap, that only trailing user
// messages are words, and that whatever is refused is the client's fault.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		`{"threadId":"t","messages":[{"id":"1","role":"user","content":"old"},{"id":"2","role":"assistant"},{"id":"3","role":"user","content":[{"type":"text","text":"hi \ud83d"}]}]}`,
		`{"threadId":"t","resume":[{"interruptId":"c","status":"resolved","payload":{"approved":true,"grant":"org"}}]}`,
		`{"resume":[{"interruptId":"c","status":"resolved","payload":{"approved":true}},{"interruptId":"c","status":"cancelled"}]}`,
		`{"resume":[{"interruptId":"c","status":"resolved","payload":{"Approved":true}},{"interruptId":"d","status":"resolved","payload":{"approved":"true"}}]}`,
		`{"resume":[{"interruptId":"c","status":"resolved","payload":{"approved":false,"approved":true}}]}`,
		`{"messages":[{"id":"1","role":"tool","toolCallId":"c","content":"{\"a\":1}"},{"id":"2","role":"tool","toolCallId":"d","content":"plain \ud83d"}]}`,
		`{"forwardedProps":{"sayso":{"call":{"id":"1","action":"a","arguments":{}},"routine":{"id":"r"},"spoken":true}},"tools":[{"name":"a"}]}`,
		`{"messages":[{"role":"user","content":[{"type":"image"}]}]}`, `null`, `{`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var in session.Input
		request, err := agui.Parse(body)
		if err == nil {
			in, err = request.Input()
		}
		if err != nil {
			if refusal, known := errors.AsType[*fault.Error](err); !known || !slices.Contains([]fault.Kind{fault.Malformed, fault.Invalid, fault.TooLarge}, refusal.Kind) {
				t.Fatalf("refused with %v", err)
			}
			return
		}
		if in.Routine != nil || in.Origin != turn.Typed {
			t.Fatal("a client set what only the server may")
		}
		for _, resume := range request.Resume {
			var payload map[string]jsontext.Value
			_ = json.Unmarshal(resume.Payload, &payload)
			if in.Answers[resume.InterruptID].Button == card.Approve && (resume.Status != "resolved" || string(payload["approved"]) != "true") {
				t.Fatalf("%+v passed for a tap", resume)
			}
		}
		var want, got []string
		for _, message := range request.Messages {
			switch message.Role {
			case "assistant":
				want = nil
			case "user":
				want = append(want, message.ID)
			}
		}
		for _, message := range in.Messages {
			if got = append(got, message.ID); !utf8.ValidString(message.Text) {
				t.Fatalf("the words %q are not UTF-8", message.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the new messages are %q, want %q", got, want)
		}
		for _, read := range in.Results {
			if value, _ := read(); value != nil && !value.IsValid(jsontext.AllowInvalidUTF8(true)) {
				t.Fatalf("the result %q is not JSON", value)
			}
		}
	})
}
