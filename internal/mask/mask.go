// Package mask hides a call's sensitive arguments from the people who run the app.
package mask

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

// minLength keeps a very short value from blanking every place where its characters occur.
const minLength = 3

// Mask is what must be hidden of one call. It is zero if the call has no sensitive argument.
type Mask struct {
	// Arguments are the call's, with the sensitive ones masked.
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Values    Values         `json:"values,omitempty"`
}

// Of finds the arguments that any of the given versions of an action marks as sensitive. Going by
// the live version as well as the session's makes a new mark hold at once.
func Of(arguments string, actions ...*registry.Entry) (mask Mask) {
	masked := jsontext.Value(arguments)
	for _, action := range actions {
		var values []string
		masked, values = action.Mask(masked)
		mask.Values = append(mask.Values, values...)
	}
	if string(masked) != arguments {
		mask.Arguments = masked
	}
	return mask
}

// Values are the texts of sensitive arguments. They are masked wherever else they turn up.
type Values []string

// In masks the values in a text.
func (values Values) In(text string) string {
	longestFirst := slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, value := range longestFirst {
		if len(value) >= minLength {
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

// InJSON masks the values in the strings and numbers of a document.
func (values Values) InJSON(document jsontext.Value) jsontext.Value {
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
			items[i] = values.InJSON(item)
		}
		return store.Document(items)
	case '{':
		_ = json.Unmarshal(document, &members)
		for name, member := range members {
			members[name] = values.InJSON(member)
		}
		return store.Document(members)
	case '"':
		_ = json.Unmarshal(document, &text)
	}
	if masked := values.In(text); masked != text {
		return store.Document(masked)
	}
	return document
}
