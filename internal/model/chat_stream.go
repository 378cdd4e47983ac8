package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/jsondepth"
)

// read walks a chunk once, level by level, which allocates nothing for plain text.
func (chatAPI) read(d *draft, chunk string) {
	gjson.Parse(chunk).ForEach(func(key, value gjson.Result) bool {
		switch {
		case value.Type == gjson.Null:
		case key.Str == "choices":
			value.ForEach(func(_, choice gjson.Result) bool {
				d.readChoice(choice)
				return false // only one was asked for
			})
		case key.Str == "usage":
			d.usage = Usage{Input: int(value.Get("prompt_tokens").Int()), Output: int(value.Get("completion_tokens").Int())}
		case key.Str == "error":
			d.err = streamError(value)
		}
		return true
	})
}

func (d *draft) readChoice(choice gjson.Result) {
	choice.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "delta":
			d.readDelta(value)
		case key.Str == "finish_reason" && value.Str != "":
			d.finish(value.Str)
		case key.Str == "error" && value.Type != gjson.Null:
			d.err = streamError(value)
		}
		return true
	})
}

// finish does not tell "stop" from "tool_calls", because servers do not either.
func (d *draft) finish(reason string) {
	d.finished = true
	switch reason {
	case "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use":
	case "error":
		d.err = cmp.Or(d.err, streamError(gjson.Result{}))
	default: // "length", "content_filter", and whatever else is not known to be clean
		d.cut = true
	}
}

func (d *draft) readDelta(delta gjson.Result) {
	delta.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "content", "refusal":
			d.addText(value.Str)
			if value.IsArray() { // Mistral's reasoning models send parts
				for _, part := range value.Array() {
					d.addText(part.Get("text").Str)
				}
			}
		case "tool_calls":
			for _, fragment := range value.Array() {
				d.readCallFragment(fragment)
			}
		case "reasoning_content":
			if d.fits(len(value.Str)) {
				d.reasoning.WriteString(value.Str)
			}
		case "reasoning_details":
			for _, fragment := range value.Array() {
				d.readReasoningDetail(fragment)
			}
		case "extra_content":
			if extra := d.keep(value); extra != nil {
				d.replay.ExtraContent = extra
			}
		}
		return true
	})
}

func (d *draft) readCallFragment(fragment gjson.Result) {
	index, id := fragment.Get("index"), fragment.Get("id").Str
	name, arguments := fragment.Get("function.name").Str, argumentsText(fragment.Get("function.arguments"))
	extra := d.keep(fragment.Get("extra_content"))
	if id == "" && name == "" && arguments == "" && extra == nil {
		return
	}
	call := d.continued(index, id, name, arguments)
	if call == nil {
		call = &draftCall{index: index.Int(), id: id}
		d.addCall(call)
		d.fits(len(id))
	}
	if call.name == "" && d.fits(len(name)) { // llama.cpp repeats it
		call.name = name
	}
	if d.fits(len(arguments)) {
		call.arguments.WriteString(arguments)
	}
	if extra != nil {
		call.extra = extra
	}
}

// continued finds the call that a fragment belongs to, or nil if it starts one.
// The index cannot decide alone: Ollama and Gemini leave it out or give every
// call 0, and may leave out the id too.
func (d *draft) continued(index gjson.Result, id, name, arguments string) *draftCall {
	for _, call := range slices.Backward(d.calls) {
		if index.Type == gjson.Number && index.Int() != call.index || id != "" && id != call.id {
			continue
		}
		if id != "" || name == "" || call.name == "" {
			return call
		}
		if name != call.name {
			return nil
		}
		// The same name again is llama.cpp going on, unless one object follows
		// another. The check is counted, so that a stream cannot make it quadratic.
		sofar := strings.TrimSpace(call.arguments.String())
		if strings.HasPrefix(arguments, "{") && strings.HasSuffix(sofar, "}") && d.fits(len(sofar)) && gjson.Valid(jsondepth.Flatten(sofar)) {
			return nil
		}
		return call
	}
	return nil
}
