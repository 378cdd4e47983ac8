// Package jsondepth bounds how deeply JSON from outside may nest.
//
// Parsers recurse, and the encoder refuses more than 10,000 levels. A value near that depth could
// be read, but not written again inside a row or a response.
package jsondepth

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Max is how many levels of lists and objects are kept as structure.
const Max = 128

// Flatten replaces each list or object that lies more than Max levels deep with a string that holds
// its text, so nothing is lost. Text that is not valid JSON stays invalid.
func Flatten[Text ~string | ~[]byte](document Text) Text { return flatten(document, Max) }

// FlattenStored is Flatten for a row of our own, which may have been stored with no bound. Its limit
// leaves room for the levels that Sayso wraps round a value, so a flattened value is read unchanged.
func FlattenStored[Text ~string | ~[]byte](document Text) Text { return flatten(document, 2*Max) }

func flatten[Text ~string | ~[]byte](document Text, limit int) Text {
	// Counting is much faster than scanning, and most documents have too few brackets to be deep.
	if text := string(document); strings.Count(text, "[")+strings.Count(text, "{") <= limit {
		return document
	}
	var flat []byte
	// The document has been copied into flat up to this offset.
	copied := 0
	depth, inString := 0, false
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth == limit+1 {
				flat, copied = append(flat, document[copied:i]...), i
			}
		case c == ']' || c == '}':
			if depth--; depth == limit {
				// Broken UTF-8 is replaced, and that is all that the error reports.
				flat, _ = jsontext.AppendQuote(flat, []byte(document[copied:i+1]))
				copied = i + 1
			}
		}
	}
	switch {
	case flat == nil:
		return document
	case depth > limit:
		// The document breaks off inside the deep part. Without that part it is still unfinished.
		return Text(flat)
	default:
		return Text(append(flat, document[copied:]...))
	}
}
