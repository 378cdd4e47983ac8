package session

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const askUserName = "sayso_ask_user"

// askUser waits on a card of its own kind. That card holds the model's words, so its answer approves nothing.
func askUser() *builtin {
	return newBuiltin(registry.Action{
		Name: askUserName, Title: "Question", Risk: risk.Low,
		Description: "Puts a question with a few choices on the person's screen, and returns their choice. Never use it to ask for confirmation.",
		Parameters: jsontext.Value(`{"type":"object","required":["question","choices"],"properties":{
			"question":{"type":"string","minLength":1,"maxLength":500},
			"choices":{"type":"array","minItems":2,"maxItems":8,"uniqueItems":true,"items":{"type":"string","minLength":1,"maxLength":120}}}}`),
	}, func(r *run, t *thread) bool { return r.caller.App.Live.HasLevels() && !t.Turn.Direct }, nil)
}

func (r *run) putQuestion(t *thread, c *call) {
	var asked struct {
		Question string   `json:"question"`
		Choices  []string `json:"choices"`
	}
	_ = json.Unmarshal([]byte(c.Arguments), &asked) // The gate has checked them.
	face := CardFace{Call: c.ID, Action: askUserName, Title: sayQuestion.in(t.Locale), Summary: registry.Visible(asked.Question), Risk: risk.Low, Needs: risk.Tap}
	for _, choice := range asked.Choices {
		face.Choices = append(face.Choices, registry.Visible(choice))
	}
	r.wait(t, c, face, audit.Detail{Card: store.Document(face)})
}

// takeChoice answers a question with one of its choices.
func (t *thread) takeChoice(c *call, choice string) bool {
	if !slices.Contains(c.Card.Choices, choice) {
		return false
	}
	c.Choice = choice
	t.settle(c, result{Status: succeeded, Result: store.Document(map[string]string{"choice": choice})}, audit.Detail{Method: risk.Tapped})
	return true
}
