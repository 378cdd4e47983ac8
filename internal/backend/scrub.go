package backend

import (
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

const maxTextBytes = 2000

// Scrub returns JSON in compact form and without the token. It may overwrite value.
func Scrub(value jsontext.Value, token string) (result jsontext.Value, ok bool) {
	// Formatting mends invalid UTF-8, and undoes any escapes that would hide the token.
	if value.Format(jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, false
	}
	result = jsontext.Value(Redact(string(value), token))
	return result, result.IsValid()
}

// PlainText makes a backend's words fit to store and show: one bounded line, without the token.
func PlainText(text, token string) string {
	text = Redact(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "), token)
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Redact removes the token from a text. It also removes the signature where that stands alone, since the rest of a token can be guessed.
func Redact(text, token string) string {
	signature := token[strings.LastIndexByte(token, '.')+1:]
	if signature == "" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, token, "[token]"), signature, "[token]")
}
