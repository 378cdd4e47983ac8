package model

import (
	"strings"

	"github.com/tidwall/gjson"
)

// responsesAPI is OpenAI's Responses, used without its server-side state.
type responsesAPI struct{ target }

type responsesRequest struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Store is sent as false: by default the provider keeps conversations.
	Store           bool     `json:"store"`
	Include         []string `json:"include"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	Instructions    string   `json:"instructions,omitzero"`
	Input           []any    `json:"input"`
}

type responsesMessage struct {
	Type    string `json:"type"`
	Role    Role   `json:"role"`
	Content string `json:"content"`
	Phase   string `json:"phase,omitzero"`
}

type responsesCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type responsesResult struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

func (responsesAPI) path() string { return "responses" }

func (a responsesAPI) body(request Request) (*requestBody, error) {
	body := responsesRequest{
		Model:           a.name,
		Stream:          true,
		Include:         []string{"reasoning.encrypted_content"},
		MaxOutputTokens: a.maxOutput,
		Instructions:    request.System,
	}
	for _, message := range a.history(request.Messages) {
		for _, item := range message.Replay.Reasoning {
			body.Input = append(body.Input, item)
		}
		if message.Text != "" || len(message.Calls) == 0 {
			body.Input = append(body.Input, responsesMessage{"message", message.Role, message.Text, message.Replay.Phase})
		}
		for _, call := range message.Calls {
			body.Input = append(body.Input, responsesCall{"function_call", call.ID, call.Name, call.Arguments})
		}
		for _, call := range message.Calls {
			body.Input = append(body.Input, responsesResult{"function_call_output", call.ID, call.Result})
		}
	}
	// Strict, the default, has the model invent values for optional arguments.
	return a.marshalWithTools(&body, request.Tools, `{"type":"function","strict":false,`, `}`)
}

func (responsesAPI) read(d *draft, event string) {
	switch kind := gjson.Get(event, "type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.addText(gjson.Get(event, "delta").Str)
	case "response.output_item.done":
		d.readItem(gjson.Get(event, "item"))
	case "response.completed", "response.incomplete":
		response := gjson.Get(event, "response")
		usage := response.Get("usage")
		d.usage = Usage{Input: int(usage.Get("input_tokens").Int()), Output: int(usage.Get("output_tokens").Int())}
		d.cut = d.cut || kind == "response.incomplete" || response.Get("status").Str == "incomplete"
		d.finished, d.ended = true, true
	case "response.failed":
		d.err = streamError(gjson.Get(event, "response.error"))
	case "error", "":
		if report := gjson.Get(event, "error"); report.Type != gjson.Null {
			d.err = streamError(report)
		} else if kind == "error" {
			d.err = streamError(gjson.Parse(event))
		}
	}
}

// readItem takes a finished item, which repeats all that its deltas said.
func (d *draft) readItem(item gjson.Result) {
	d.cut = d.cut || item.Get("status").Str == "incomplete"
	switch item.Get("type").Str {
	case "function_call":
		if d.fits(len(item.Raw)) {
			call := &draftCall{id: item.Get("call_id").Str, name: item.Get("name").Str}
			call.arguments.WriteString(argumentsText(item.Get("arguments")))
			d.addCall(call)
		}
	case "reasoning":
		// Without its content an item is only an id, of something never stored.
		if item.Get("encrypted_content").Str == "" {
			return
		}
		if state := d.keep(item.Get("{type,id,summary,encrypted_content}")); state != nil {
			d.replay.Reasoning = append(d.replay.Reasoning, state)
		}
	case "message":
		if phase := item.Get("phase").Str; d.fits(len(phase)) {
			d.replay.Phase = strings.Clone(phase)
		}
	}
}
