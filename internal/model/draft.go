package model

import (
	"cmp"
	"crypto/rand"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/jsondepth"
)

const (
	maxReplySize  = 1 << 20 // of text, calls and replay together
	maxCalls      = 64
	maxTokenCount = 100_000_000
)

// draft is a reply while it streams. Its first error ends it.
type draft struct {
	onText func(string)

	text      strings.Builder
	calls     []*draftCall
	reasoning strings.Builder
	details   []*reasoningDetail
	replay    Replay
	usage     Usage
	size      int

	finished bool // the provider said why the reply is over
	cut      bool
	ended    bool // no event follows
	err      *Error
}

type draftCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
	extra     jsontext.Value
}

func (d *draft) read(from api, event string) {
	switch event = jsondepth.Flatten(event); {
	case event == "[DONE]":
		d.ended = true
	case !gjson.Valid(event) || !utf8.ValidString(event):
		// Skipping it could drop a digit from an amount.
		d.err = errorf(CodeBadReply, "the provider sent an event that is not JSON: check --model-url and --model-api")
	default:
		from.read(d, event)
	}
}

// fits counts size more bytes, and reports whether the reply may keep them.
func (d *draft) fits(size int) bool {
	if d.size += size; d.size > maxReplySize {
		d.err = errorf(CodeReplyTooLarge, "the reply passed %d MiB: if the model often loops, choose another --model", maxReplySize>>20)
	}
	return d.err == nil
}

func (d *draft) addText(delta string) {
	if delta == "" || !d.fits(len(delta)) {
		return
	}
	d.text.WriteString(delta)
	if d.onText != nil {
		d.onText(delta)
	}
}

func (d *draft) addCall(call *draftCall) {
	if len(d.calls) == maxCalls {
		d.err = errorf(CodeReplyTooLarge, "the reply held more than %d calls: if the model often loops, choose another --model", maxCalls)
		return
	}
	d.calls = append(d.calls, call)
}

// argumentsText takes arguments as the string that they should be, or as the
// JSON value that llama.cpp sends.
func argumentsText(arguments gjson.Result) string {
	if arguments.Type == gjson.String || arguments.Type == gjson.Null {
		return arguments.Str
	}
	return arguments.Raw
}

// complete turns a finished draft into its reply.
func (d *draft) complete(tools []*Tool, source string, maxOutput int) Reply {
	// A wild count must not refund a budget, by its sign or by overflow.
	for _, count := range []*int{&d.usage.Input, &d.usage.Output} {
		*count = min(max(*count, 0), maxTokenCount)
	}
	// vLLM reports a call that the cap cut short as a whole one.
	reply := Reply{Text: d.text.String(), Usage: d.usage, Cut: d.cut || d.usage.Output >= maxOutput}
	replay := d.replay
	for position, call := range d.calls {
		arguments := jsondepth.Flatten(call.arguments.String())
		if !reply.Cut && strings.TrimSpace(arguments) == "" {
			arguments = "{}"
		}
		reply.Calls = append(reply.Calls, ownCall(tools, Call{
			ID:        cmp.Or(strings.Clone(call.id), rand.Text()[:madeUpIDLength]),
			Name:      strings.Clone(call.name),
			Arguments: arguments,
		}))
		if call.extra != nil {
			if replay.CallExtraContent == nil {
				replay.CallExtraContent = map[int]jsontext.Value{}
			}
			replay.CallExtraContent[position] = call.extra
		}
	}
	replay.ReasoningContent = d.reasoning.String()
	for _, detail := range d.details {
		replay.ReasoningDetails = append(replay.ReasoningDetails, detail.value())
	}
	if !reflect.ValueOf(replay).IsZero() {
		replay.Source = source
		reply.Replay = &replay
	}
	return reply
}

// keep copies a piece of provider state for the replay. It drops one that could
// not be stored and sent again, such as an object with a repeated key.
func (d *draft) keep(state gjson.Result) jsontext.Value {
	if value := jsontext.Value(state.Raw); state.IsObject() && value.IsValid() && d.fits(len(value)) {
		return value
	}
	return nil
}
