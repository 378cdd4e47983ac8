package session

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// minMaskedLength keeps a very short value from blanking every place where its characters occur.
const minMaskedLength = 3

// mask is what those who run the app may not see of a call: its sensitive arguments.
type mask struct {
	// Arguments are the call's, with the sensitive ones masked.
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Values    hiddenValues   `json:"values,omitempty"`
}

// hiddenValues are masked wherever they turn up: in a card, a result, an error or a message.
type hiddenValues []string

// hideSensitive goes by each of the revisions, so that marking a parameter holds at once.
func (c *call) hideSensitive(actions ...*registry.Entry) {
	masked := jsontext.Value(c.Arguments)
	for _, action := range actions {
		var values []string
		masked, values = action.Mask(masked)
		c.Mask.Values = append(c.Mask.Values, values...)
	}
	if string(masked) != c.Arguments {
		c.Mask.Arguments = masked
	}
}

// auditedArguments is JSON even when the model's arguments were not.
func (c *call) auditedArguments() jsontext.Value {
	if c.Mask.Arguments != nil {
		return c.Mask.Arguments
	}
	if arguments := jsontext.Value(c.Arguments); arguments.IsValid() {
		return arguments
	}
	return store.Document(c.Arguments)
}

func (values hiddenValues) in(text string) string {
	longestFirst := slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, value := range longestFirst {
		if len(value) >= minMaskedLength {
			text = maskInAnyCase(maskInAnyCase(text, value), registry.Visible(value))
		}
	}
	return text
}

// maskInAnyCase ignores case because transcribers and models choose their own capitals.
func maskInAnyCase(text, value string) string {
	if value = strings.ToValidUTF8(value, "\uFFFD"); !strings.Contains(strings.ToLower(text), strings.ToLower(value)) {
		return text
	}
	return regexp.MustCompile("(?i)"+regexp.QuoteMeta(value)).ReplaceAllLiteralString(text, registry.Masked)
}

// inJSON masks the strings and numbers of a document.
func (values hiddenValues) inJSON(document jsontext.Value) jsontext.Value {
	if len(values) == 0 || len(document) == 0 {
		return document
	}
	var items []jsontext.Value
	var members map[string]jsontext.Value
	text := string(document)
	switch document.Kind() {
	case '[':
		_ = json.Unmarshal(document, &items)
		for i, item := range items {
			items[i] = values.inJSON(item)
		}
		return store.Document(items)
	case '{':
		_ = json.Unmarshal(document, &members)
		for name, member := range members {
			members[name] = values.inJSON(member)
		}
		return store.Document(members)
	case '"':
		_ = json.Unmarshal(document, &text)
	}
	if masked := values.in(text); masked != text {
		return store.Document(masked)
	}
	return document
}

// auditedCard is a card's face as the audit keeps it.
func (c *call) auditedCard(face CardFace, action *registry.Entry) jsontext.Value {
	if c.Mask.Arguments == nil {
		return store.Document(face)
	}
	face.Fields, face.Warning = nil, ""
	face.describe(action, c.Mask.Arguments, c.Mask.Values.inJSON(c.Preview))
	return store.Document(face)
}
