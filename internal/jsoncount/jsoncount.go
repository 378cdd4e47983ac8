// Package jsoncount counts the parts of JSON text without decoding it.
//
// A decoded value takes about a hundred bytes, however short its text. So a limit on bytes alone would let
// "{},{},…" take dozens of times its size in memory.
package jsoncount

// Exceeds reports whether the text has more than this many keys and values, at any depth. An empty
// list or object counts twice. The text need not be valid.
func Exceeds(text []byte, most int) bool {
	if len(text) < most {
		return false
	}
	// Every part but the outermost follows one of the four marks below.
	count, inString := 1, false
	for i := 0; i < len(text) && count <= most; i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[', c == '{', c == ',', c == ':':
			count++
		}
	}
	return count > most
}
