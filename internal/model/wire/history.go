package wire

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/model"
)

const (
	maxIDLength       = 40
	generatedIDLength = 9 // Mistral accepts no other length.

	asciiLettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// History returns messages as the target accepts them, so that nothing a model
// once wrote can fail later requests. Each has a Replay, which is empty unless
// it came from the target. A message depends only on those before it, which keeps the
// provider's prompt cache warm.
func (t Target) History(messages []model.Message) []model.Message {
	out := make([]model.Message, 0, len(messages))
	used := map[string]bool{}
	for _, message := range messages {
		if message.Role == model.Assistant && len(message.Calls) == 0 && strings.TrimSpace(message.Text) == "" {
			continue
		}
		if t.Mistral && message.Role == model.User && len(out) > 0 && len(out[len(out)-1].Calls) > 0 {
			// Mistral refuses a user message right after a result.
			out = append(out, model.Message{Role: model.Assistant, Text: "…", Replay: noReplay})
		}
		if message.Replay == nil || message.Replay.Source != t.Source {
			message.Replay = noReplay
		}
		calls := make([]model.Call, len(message.Calls))
		for i, call := range message.Calls {
			for n := len(used); !t.acceptsID(call.ID) || used[call.ID]; n++ {
				call.ID = model.Digest(strconv.Itoa(n))[:generatedIDLength]
			}
			used[call.ID] = true
			call.Name = model.WireName(call.Name)
			if arguments := jsontext.Value(call.Arguments); arguments.Kind() != '{' || !arguments.IsValid() {
				call.Arguments = "{}"
			}
			calls[i] = call
		}
		message.Calls = calls
		out = append(out, message)
	}
	return out
}

var noReplay = &model.Replay{}

func (t Target) acceptsID(id string) bool {
	if t.Mistral {
		return len(id) == generatedIDLength && strings.Trim(id, asciiLettersAndDigits) == ""
	}
	return id != "" && len(id) <= maxIDLength
}
