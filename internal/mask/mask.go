// Package mask hides sensitive values from the people who run the app.
//
// A call's Mask is found from its action's schema. Its values then join those of its thread, and a Masker of them all
// is applied to whatever leaves the thread for those people.
package mask

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/registry"
)

// Values are the texts of sensitive arguments.
type Values []string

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
		// Each version is asked about the arguments as they came, since one may hide an argument that only the other knows to be sensitive.
		_, values := action.Mask([]byte(arguments))
		masked, _ = action.Mask(masked)
		mask.Values = append(mask.Values, values...)
	}
	return newMask(arguments, masked, mask.Values)
}

// OfUnknown is Of for a call under a name that none of the actions has.
func OfUnknown(name, arguments string, actions []*registry.Entry) Mask {
	masked, values := registry.MaskUnknown(name, []byte(arguments), actions)
	return newMask(arguments, masked, values)
}

func newMask(arguments string, masked jsontext.Value, values Values) Mask {
	if string(masked) == arguments {
		masked = nil
	}
	return Mask{Arguments: masked, Values: values.distinct()}
}

// Without returns the values that are not among the others, each once.
func (values Values) Without(others Values) (rest Values) {
	seen := make(map[string]bool, len(others))
	for _, other := range others {
		seen[other] = true
	}
	for _, value := range values {
		if !seen[value] {
			seen[value], rest = true, append(rest, value)
		}
	}
	return rest
}

func (values Values) distinct() Values { return values.Without(nil) }

// Size is the length of all the values together, in bytes.
func (values Values) Size() (size int) {
	for _, value := range values {
		size += len(value)
	}
	return size
}
