package model

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxIDLength    = 40
	madeUpIDLength = 9 // Mistral takes no other length
)

// history returns messages as the target accepts them, so that nothing a model
// once wrote can fail later requests. Each has a Replay, empty unless it came
// from the target. A message depends only on those before it, which keeps the
// provider's prompt cache warm.
func (t target) history(messages []Message) []Message {
	out := make([]Message, 0, len(messages))
	used := map[string]bool{}
	for _, message := range messages {
		if message.Role == Assistant && len(message.Calls) == 0 && strings.TrimSpace(message.Text) == "" {
			continue
		}
		if t.mistral && message.Role == User && len(out) > 0 && len(out[len(out)-1].Calls) > 0 {
			// Mistral refuses a user message right after a result.
			out = append(out, Message{Role: Assistant, Text: "…", Replay: noReplay})
		}
		if message.Replay == nil || message.Replay.Source != t.source {
			message.Replay = noReplay
		}
		calls := make([]Call, len(message.Calls))
		for i, call := range message.Calls {
			for n := len(used); !t.acceptsID(call.ID) || used[call.ID]; n++ {
				call.ID = digest(strconv.Itoa(n))[:madeUpIDLength]
			}
			used[call.ID] = true
			call.Name = wireName(call.Name)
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

var noReplay = &Replay{}

func (t target) acceptsID(id string) bool {
	if t.mistral {
		return len(id) == madeUpIDLength && !strings.ContainsFunc(id, func(r rune) bool { return !isAlphanumeric(r) })
	}
	return id != "" && len(id) <= maxIDLength
}
