package model

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxTools is the most tools that providers take in one request.
const MaxTools = 128

const maxNameLength = 64

// Tool is a function that the model may call. It is immutable.
type Tool struct {
	name, wireName string
	// members is the inside of the JSON object that defines the function, which
	// each API wraps in its own way.
	members []byte
	err     error
}

// NewTool serialises a tool once, for every request that offers it. Empty
// parameters mean none; ones that are not JSON fail those requests.
//
// A name that providers would refuse is mapped on the way out and back, so
// callers see only their own.
func NewTool(name, description string, parameters jsontext.Value) *Tool {
	if len(parameters) == 0 {
		parameters = jsontext.Value(`{"type":"object","properties":{}}`)
	}
	tool := &Tool{name: name, wireName: wireName(name)}
	object, err := json.Marshal(struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		Parameters  jsontext.Value `json:"parameters"`
	}{tool.wireName, description, parameters}, lenientText)
	if err != nil {
		tool.err = errorf(CodeBadRequest, "the parameters of tool %q are not JSON: %v", name, err)
		return tool
	}
	tool.members = object[1 : len(object)-1]
	return tool
}

// WireName is the name under which the model knows the tool.
func (t *Tool) WireName() string { return t.wireName }

// Size is the bytes that the tool adds to a request.
func (t *Tool) Size() int { return len(t.members) }

// wireName maps any name into [a-zA-Z0-9_-]{1,64}. A digest keeps the names
// that it has to change apart from each other and from the rest.
func wireName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if isAlphanumeric(r) || r == '-' {
			return r
		}
		return '_'
	}, name)
	if safe == name && name != "" && len(name) <= maxNameLength {
		return name
	}
	suffix := "_" + digest(name)[:8]
	return safe[:min(len(safe), maxNameLength-len(suffix))] + suffix
}

// ownName undoes wireName for the tools that were offered.
func ownName(tools []*Tool, name string) string {
	for _, tool := range tools {
		if tool.wireName == name {
			return tool.name
		}
	}
	return name
}

// lenientText sends invalid UTF-8 as U+FFFD: one bad byte in a result must not
// fail every later request of its thread.
var lenientText = jsontext.AllowInvalidUTF8(true)

// marshalWithTools marshals a request's body and adds its "tools", each between
// before and after. Marshalling them with the rest would parse them again.
func marshalWithTools(body any, tools []*Tool, before, after string) ([]byte, error) {
	if len(tools) > MaxTools {
		return nil, errorf(CodeBadRequest, "%d tools were offered, and providers take %d at most: offer fewer actions", len(tools), MaxTools)
	}
	head, err := json.Marshal(body, lenientText)
	if err != nil {
		return nil, errorf(CodeBadRequest, "the history holds provider state that is not JSON: start a new thread")
	}
	if len(tools) == 0 {
		return head, nil
	}
	const key = `,"tools":[`
	size := len(head) + len(key)
	for _, tool := range tools {
		if tool.err != nil {
			return nil, tool.err
		}
		size += len(before) + len(tool.members) + len(after) + 1
	}
	out := append(make([]byte, 0, size), head[:len(head)-1]...)
	out = append(out, key...)
	for _, tool := range tools {
		out = append(out, before...)
		out = append(out, tool.members...)
		out = append(out, after...)
		out = append(out, ',')
	}
	return append(out[:len(out)-1], "]}"...), nil
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
