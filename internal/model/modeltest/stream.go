package modeltest

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// stream writes a reply as one API's server-sent events.
type stream interface {
	start()
	text(delta string)
	call(index int, call Call)
	finish(reason string, used usage)
}

// usage is a token for four bytes of the request, and one for each word or call of the reply.
type usage struct{ input, output int }

type chatStream struct{ w io.Writer }

func (s chatStream) chunk(members string) {
	_, _ = fmt.Fprintf(s.w, `data: {"id":"chatcmpl-scripted","object":"chat.completion.chunk","created":1798761600,"model":"scripted",%s}`+"\n\n", members)
}

func (s chatStream) delta(format string, args ...any) {
	s.chunk(`"choices":[{"index":0,"delta":` + fmt.Sprintf(format, args...) + `,"finish_reason":null}]`)
}

func (s chatStream) start() { s.delta(`{"role":"assistant","content":""}`) }

func (s chatStream) text(delta string) { s.delta(`{"content":%s}`, quote(delta)) }

func (s chatStream) call(index int, call Call) {
	s.delta(`{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]}`, index, quote(call.ID), quote(call.Name))
	for _, half := range halves(call.Arguments) {
		s.delta(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, index, quote(half))
	}
}

func (s chatStream) finish(reason string, used usage) {
	s.chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%s}]`, quote(reason)))
	s.chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, used.input, used.output, used.input+used.output))
	_, _ = io.WriteString(s.w, "data: [DONE]\n\n")
}

type responsesStream struct{ w io.Writer }

func (s responsesStream) event(kind, format string, args ...any) {
	_, _ = fmt.Fprintf(s.w, "event: response.%[1]s\n"+`data: {"type":"response.%[1]s",%[2]s}`+"\n\n", kind, fmt.Sprintf(format, args...))
}

func (s responsesStream) start() {
	s.event("created", `"response":{"id":"resp_scripted","object":"response","status":"in_progress"}`)
	s.event("output_item.added", `"output_index":0,"item":{"type":"message","id":"msg_scripted","role":"assistant","status":"in_progress","content":[]}`)
}

func (s responsesStream) text(delta string) {
	s.event("output_text.delta", `"item_id":"msg_scripted","output_index":0,"content_index":0,"delta":%s`, quote(delta))
}

func (s responsesStream) call(index int, call Call) {
	const item = `"output_index":%[1]d,"item":{"type":"function_call","id":"fc_%[1]d","call_id":%s,"name":%s,"arguments":%s,"status":%q}`
	s.event("output_item.added", item, index+1, quote(call.ID), quote(call.Name), `""`, "in_progress")
	for _, half := range halves(call.Arguments) {
		s.event("function_call_arguments.delta", `"output_index":%[1]d,"item_id":"fc_%[1]d","delta":%s`, index+1, quote(half))
	}
	s.event("output_item.done", item, index+1, quote(call.ID), quote(call.Name), quote(call.Arguments), "completed")
}

func (s responsesStream) finish(reason string, used usage) {
	status, details := "completed", "null"
	switch reason {
	case "length":
		status, details = "incomplete", `{"reason":"max_output_tokens"}`
	case "content_filter":
		status, details = "incomplete", `{"reason":"content_filter"}`
	}
	s.event(status, `"response":{"id":"resp_scripted","object":"response","status":%q,"incomplete_details":%s,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		status, details, used.input, used.output)
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 becomes U+FFFD
	return quoted
}

// halves splits arguments, so that a client has to join them.
func halves(text string) [2]string {
	runes := []rune(text)
	return [2]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
