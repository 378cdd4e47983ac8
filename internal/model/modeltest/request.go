package modeltest

import (
	"cmp"

	"github.com/go-json-experiment/json"
)

// Request is what the provider was asked, in one shape for both APIs.
type Request struct {
	Body   string
	System string
	// Tools holds the names of the tools that were offered.
	Tools []string
	// Messages is the history, without the system message.
	Messages []Message
}

// Message is one entry of the history. Its role is "user", "assistant" or "tool".
type Message struct {
	Role, Content, ToolCallID string
	Calls                     []Call
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// entry is a message of Chat Completions or an item of Responses.
type entry struct {
	Type       string `json:"type"`
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string   `json:"id"`
		Function function `json:"function"`
	} `json:"tool_calls"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Output    string `json:"output"`
}

func parseRequest(body string) (Request, error) {
	var wire struct {
		Instructions string  `json:"instructions"`
		Messages     []entry `json:"messages"`
		Input        []entry `json:"input"`
		Tools        []struct {
			Name     string   `json:"name"`
			Function function `json:"function"`
		} `json:"tools"`
	}
	err := json.Unmarshal([]byte(body), &wire)
	request := Request{Body: body, System: wire.Instructions}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, cmp.Or(tool.Name, tool.Function.Name))
	}
	for _, e := range append(wire.Messages, wire.Input...) {
		request.add(e)
	}
	return request, err
}

func (r *Request) add(e entry) {
	switch {
	case e.Role == "system":
		r.System += e.Content
	case e.Role != "":
		message := Message{Role: e.Role, Content: e.Content, ToolCallID: e.ToolCallID}
		for _, call := range e.ToolCalls {
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		r.Messages = append(r.Messages, message)
	case e.Type == "function_call":
		if n := len(r.Messages); n == 0 || r.Messages[n-1].Role != "assistant" {
			r.Messages = append(r.Messages, Message{Role: "assistant"})
		}
		last := &r.Messages[len(r.Messages)-1]
		last.Calls = append(last.Calls, Call{e.CallID, e.Name, e.Arguments})
	case e.Type == "function_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", Content: e.Output, ToolCallID: e.CallID})
	}
}
