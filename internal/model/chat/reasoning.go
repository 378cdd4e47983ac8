package chat

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/model/wire"
)

// reasoningDetail is one block of OpenRouter's reasoning_details. A block of
// text arrives in fragments, and its signature holds only for the whole.
type reasoningDetail struct {
	kind    string
	index   int64
	members map[string]jsontext.Value
	text    strings.Builder
}

// streamedMember names, for each kind of block that comes in fragments, the member to join.
var streamedMember = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (d *decoder) readReasoningDetail(fragment gjson.Result) {
	var members map[string]jsontext.Value
	if !fragment.IsObject() || json.Unmarshal([]byte(fragment.Raw), &members) != nil {
		return
	}
	kind, index := fragment.Get("type").Str, fragment.Get("index").Int()
	streamed, isStreamed := streamedMember[kind]
	if n := len(d.details); !isStreamed || n == 0 || d.details[n-1].kind != kind || d.details[n-1].index != index {
		if !d.Reserve(len(fragment.Raw)) {
			return
		}
		d.details = append(d.details, &reasoningDetail{kind: kind, index: index, members: map[string]jsontext.Value{}})
	}
	detail := d.details[len(d.details)-1]
	for name, value := range members {
		// A later fragment can only fill in a member that is still empty, as the signature is at first.
		known := string(detail.members[name])
		isEmpty := known == "" || known == "null" || known == `""`
		if isStreamed && name == streamed {
			if text := fragment.Get(name).Str; d.Reserve(len(text)) {
				detail.text.WriteString(text)
			}
		} else if isEmpty && known != string(value) && d.Reserve(len(name)+len(value)) {
			detail.members[name] = value
		}
	}
}

// value returns the whole block. Its members are valid JSON, so marshalling cannot fail.
func (r *reasoningDetail) value() jsontext.Value {
	if name, ok := streamedMember[r.kind]; ok {
		r.members[name], _ = json.Marshal(r.text.String(), wire.LenientText)
	}
	block, _ := json.Marshal(r.members, json.Deterministic(true))
	return block
}
