package mask

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// JSON masks the values in the keys, strings and numbers of a document. One that is not valid becomes a string.
func (m *Masker) JSON(document jsontext.Value) jsontext.Value {
	if m == nil || len(document) == 0 {
		return document
	}
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(document), lenient), jsontext.NewEncoder(&out, lenient)
	changed, keys := false, maskedKeys{}
	for {
		token, err := decoder.ReadToken()
		if kind := token.Kind(); kind == '"' || kind == '0' {
			text := token.String()
			masked := m.Text(text)
			if within, tokens := decoder.StackIndex(decoder.StackDepth()); within == '{' && tokens%2 == 1 {
				masked = keys.unique(masked)
			}
			if masked != text {
				token, changed = jsontext.String(masked), true
			}
		}
		switch {
		case err != nil || encoder.WriteToken(token) != nil:
			return store.Document(m.Excerpt(string(document)))
		case decoder.StackDepth() > 0:
		case changed:
			return bytes.TrimSpace(out.Bytes())
		default:
			return document
		}
	}
}

// maskedKeys counts the keys of a document that hold a mask. Two keys must not become the same, or the document would not be valid.
type maskedKeys map[string]int

func (keys maskedKeys) unique(key string) string {
	if !strings.Contains(key, registry.Masked) {
		return key
	}
	for keys[key]++; keys[key] > 1; keys[key]++ {
		key += " " + strconv.Itoa(keys[key])
	}
	return key
}

// Record is JSON for an object of Sayso's own, which must still decode. It leaves the names of its fields alone,
// and the whole of those that are listed as fixed.
func (m *Masker) Record(document jsontext.Value, fixed ...string) jsontext.Value {
	var fields map[string]jsontext.Value
	if m == nil || json.Unmarshal(document, &fields, lenient) != nil {
		return m.JSON(document)
	}
	changed := false
	for name, value := range fields {
		if !slices.Contains(fixed, name) {
			fields[name] = m.JSON(value)
			changed = changed || !bytes.Equal(fields[name], value)
		}
	}
	if !changed {
		return document
	}
	return store.Document(fields)
}
