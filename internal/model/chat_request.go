package model

import "github.com/go-json-experiment/json/jsontext"

// chatAPI is Chat Completions. Its requests hold only what compatible servers
// have in common, since some refuse a field that they do not know.
type chatAPI struct{ target }

type chatRequest struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int           `json:"max_tokens,omitzero"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitzero"`
	Messages            []chatMessage `json:"messages"`
}

type chatMessage struct {
	Role             Role             `json:"role"`
	Content          *string          `json:"content"`
	ToolCallID       string           `json:"tool_call_id,omitzero"`
	ToolCalls        []chatCall       `json:"tool_calls,omitzero"`
	ReasoningContent string           `json:"reasoning_content,omitzero"`
	ReasoningDetails []jsontext.Value `json:"reasoning_details,omitzero"`
	ExtraContent     jsontext.Value   `json:"extra_content,omitzero"`
}

type chatCall struct {
	ID           string         `json:"id"`
	Type         string         `json:"type"`
	Function     chatFunction   `json:"function"`
	ExtraContent jsontext.Value `json:"extra_content,omitzero"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (chatAPI) path() string { return "chat/completions" }

func (a chatAPI) body(request Request) (*requestBody, error) {
	body := chatRequest{Model: a.name, Stream: true}
	body.StreamOptions.IncludeUsage = true
	if a.openAI {
		body.MaxCompletionTokens = a.maxOutput
	} else {
		body.MaxTokens = a.maxOutput
	}
	if request.System != "" {
		body.Messages = append(body.Messages, chatMessage{Role: "system", Content: &request.System})
	}
	history := a.history(request.Messages)
	for i := range history {
		body.Messages = appendChatMessages(body.Messages, &history[i])
	}
	return a.marshalWithTools(&body, request.Tools, `{"type":"function","function":{`, `}}`)
}

// appendChatMessages appends message, and then the result of each of its calls.
func appendChatMessages(out []chatMessage, message *Message) []chatMessage {
	first := chatMessage{
		Role:             message.Role,
		ReasoningContent: message.Replay.ReasoningContent,
		ReasoningDetails: message.Replay.ReasoningDetails,
		ExtraContent:     message.Replay.ExtraContent,
	}
	if message.Text != "" || len(message.Calls) == 0 {
		first.Content = &message.Text
	}
	for i, call := range message.Calls {
		first.ToolCalls = append(first.ToolCalls, chatCall{
			ID:           call.ID,
			Type:         "function",
			Function:     chatFunction{call.Name, call.Arguments},
			ExtraContent: message.Replay.CallExtraContent[i],
		})
	}
	out = append(out, first)
	for i, call := range message.Calls {
		out = append(out, chatMessage{Role: "tool", ToolCallID: call.ID, Content: &message.Calls[i].Result})
	}
	return out
}
