package userdata

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/store"
)

// document is a stored message, call or thread state. Erasure lists the fields to keep and not those to remove, so
// that a field which is added later is erased by default.
type document map[string]jsontext.Value

// documentOf returns an empty document for anything that is not a JSON object.
func documentOf(stored []byte) document {
	d := document{}
	_ = json.Unmarshal(stored, &d)
	return d
}

// field returns the zero value if the document lacks the field.
func field[T any](d document, name string) (value T) {
	_ = json.Unmarshal(d[name], &value)
	return value
}

func (d document) only(names ...string) document {
	kept := document{}
	for _, name := range names {
		if d[name] != nil {
			kept[name] = d[name]
		}
	}
	return kept
}

// mask masks values in the named fields.
func (d document) mask(m *mask.Masker, names ...string) {
	for name, value := range d.only(names...) {
		d[name] = m.JSON(value)
	}
}

// maskEncoded is mask for a field whose string holds JSON, which must stay valid.
func (d document) maskEncoded(m *mask.Masker, name string) {
	d[name] = store.Document(string(m.JSON(jsontext.Value(field[string](d, name)))))
}
