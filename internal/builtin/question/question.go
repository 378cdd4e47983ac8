// Package question lets the model ask the person to choose among a few answers.
package question

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Action returns the built-in.
func Action() *builtin.Action {
	return &builtin.Action{
		Definition: registry.Action{
			Name: "sayso_ask_user", Title: "Question", Risk: risk.Low,
			Description: "Puts a question with a few choices on the person's screen, and returns their choice. Never use it to ask for confirmation.",
			Parameters: jsontext.Value(`{"type":"object","required":["question","choices"],"properties":{
				"question":{"type":"string","minLength":1,"maxLength":500},
				"choices":{"type":"array","minItems":2,"maxItems":8,"uniqueItems":true,"items":{"type":"string","minLength":1,"maxLength":120}}}}`),
		},
		Available: func(env *builtin.Env) bool { return env.App.Live.HasLevels() && env.Origin != turn.Direct },
		Card:      ask,
	}
}

func ask(env *builtin.Env, arguments jsontext.Value) card.Card {
	asked := builtin.Arguments[struct {
		Question string   `json:"question"`
		Choices  []string `json:"choices"`
	}](arguments)
	face := card.Face{Title: sentence.Question.In(env.Locale), Summary: registry.Visible(asked.Question), Risk: risk.Low, Needs: risk.Tap}
	for _, choice := range asked.Choices {
		face.Choices = append(face.Choices, registry.Visible(choice))
	}
	return card.Card{Kind: card.Question, Face: face}
}
