// Package responses is the wire format of OpenAI's Responses API, used without its server-side state.
package responses

import (
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/model/wire"
)

type format struct{ target wire.Target }

// New returns the format for one target.
func New(target wire.Target) wire.Format { return format{target} }

func (format) NewDecoder(draft *wire.Draft) wire.Decoder { return &decoder{Draft: draft} }

type requestBody struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Store is sent as false: by default the provider keeps conversations.
	Store           bool     `json:"store"`
	Include         []string `json:"include"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	Instructions    string   `json:"instructions,omitzero"`
	Input           []any    `json:"input"`
}

type messageItem struct {
	Type    string     `json:"type"`
	Role    model.Role `json:"role"`
	Content string     `json:"content"`
	Phase   string     `json:"phase,omitzero"`
}

type callItem struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type resultItem struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

func (format) Path() string { return "responses" }

func (f format) Encode(request model.Request) (*wire.Body, error) {
	body := requestBody{
		Model:           f.target.Name,
		Stream:          true,
		Include:         []string{"reasoning.encrypted_content"},
		MaxOutputTokens: f.target.MaxOutput,
		Instructions:    request.System,
	}
	for _, message := range f.target.History(request.Messages) {
		for _, item := range message.Replay.Reasoning {
			body.Input = append(body.Input, item)
		}
		if message.Text != "" || len(message.Calls) == 0 {
			body.Input = append(body.Input, messageItem{"message", message.Role, message.Text, message.Replay.Phase})
		}
		for _, call := range message.Calls {
			body.Input = append(body.Input, callItem{"function_call", call.ID, call.Name, call.Arguments})
		}
		for _, call := range message.Calls {
			body.Input = append(body.Input, resultItem{"function_call_output", call.ID, call.Result})
		}
	}
	// Strict mode is the default, and is turned off because it makes the model invent values for optional arguments.
	return f.target.NewBody(&body, request.Tools, `{"type":"function","strict":false,`, `}`)
}
