// Package chat is the wire format of Chat Completions. Its requests hold only what compatible servers
// have in common, since some refuse a field that they do not know.
package chat

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/model/wire"
)

type format struct{ target wire.Target }

// New returns the format for one target.
func New(target wire.Target) wire.Format { return format{target} }

func (format) NewDecoder(draft *wire.Draft) wire.Decoder { return &decoder{Draft: draft} }

type requestBody struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int           `json:"max_tokens,omitzero"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitzero"`
	Messages            []wireMessage `json:"messages"`
}

type wireMessage struct {
	Role             model.Role       `json:"role"`
	Content          *string          `json:"content"`
	ToolCallID       string           `json:"tool_call_id,omitzero"`
	ToolCalls        []toolCall       `json:"tool_calls,omitzero"`
	ReasoningContent string           `json:"reasoning_content,omitzero"`
	ReasoningDetails []jsontext.Value `json:"reasoning_details,omitzero"`
	ExtraContent     jsontext.Value   `json:"extra_content,omitzero"`
}

type toolCall struct {
	ID           string         `json:"id"`
	Type         string         `json:"type"`
	Function     function       `json:"function"`
	ExtraContent jsontext.Value `json:"extra_content,omitzero"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (format) Path() string { return "chat/completions" }

func (f format) Encode(request model.Request) (*wire.Body, error) {
	body := requestBody{Model: f.target.Name, Stream: true}
	body.StreamOptions.IncludeUsage = true
	if f.target.OpenAI {
		body.MaxCompletionTokens = f.target.MaxOutput
	} else {
		body.MaxTokens = f.target.MaxOutput
	}
	if request.System != "" {
		body.Messages = append(body.Messages, wireMessage{Role: "system", Content: &request.System})
	}
	history := f.target.History(request.Messages)
	for i := range history {
		body.Messages = appendMessages(body.Messages, &history[i])
	}
	return f.target.NewBody(&body, request.Tools, `{"type":"function","function":{`, `}}`)
}

// appendMessages appends message, and then the result of each of its calls.
func appendMessages(out []wireMessage, message *model.Message) []wireMessage {
	first := wireMessage{
		Role:             message.Role,
		ReasoningContent: message.Replay.ReasoningContent,
		ReasoningDetails: message.Replay.ReasoningDetails,
		ExtraContent:     message.Replay.ExtraContent,
	}
	if message.Text != "" || len(message.Calls) == 0 {
		first.Content = &message.Text
	}
	for i, call := range message.Calls {
		first.ToolCalls = append(first.ToolCalls, toolCall{
			ID:           call.ID,
			Type:         "function",
			Function:     function{call.Name, call.Arguments},
			ExtraContent: message.Replay.CallExtraContent[i],
		})
	}
	out = append(out, first)
	for i, call := range message.Calls {
		out = append(out, wireMessage{Role: "tool", ToolCallID: call.ID, Content: &message.Calls[i].Result})
	}
	return out
}
