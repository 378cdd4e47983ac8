package model

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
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

func (d *draft) readReasoningDetail(fragment gjson.Result) {
	var members map[string]jsontext.Value
	if !fragment.IsObject() || json.Unmarshal([]byte(fragment.Raw), &members) != nil {
		return
	}
	kind, index := fragment.Get("type").Str, fragment.Get("index").Int()
	streamed, isStreamed := streamedMember[kind]
	if n := len(d.details); !isStreamed || n == 0 || d.details[n-1].kind != kind || d.details[n-1].index != index {
		if !d.fits(len(fragment.Raw)) {
			return
		}
		d.details = append(d.details, &reasoningDetail{kind: kind, index: index, members: map[string]jsontext.Value{}})
	}
	detail := d.details[len(d.details)-1]
	for name, value := range members {
		known := string(detail.members[name])
		if isStreamed && name == streamed {
			if text := fragment.Get(name).Str; d.fits(len(text)) {
				detail.text.WriteString(text)
			}
		} else if known != string(value) && (known == "" || known == "null" || known == `""`) && d.fits(len(name)+len(value)) {
			detail.members[name] = value
		}
	}
}

// value returns the whole block. Its members are valid JSON, so marshalling cannot fail.
func (r *reasoningDetail) value() jsontext.Value {
	if name, ok := streamedMember[r.kind]; ok {
		r.members[name], _ = json.Marshal(r.text.String(), lenientText)
	}
	block, _ := json.Marshal(r.members, json.Deterministic(true))
	return block
}
