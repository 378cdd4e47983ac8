package store

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Document encodes one of our own values for a json column. Broken UTF-8 in its text is replaced.
// It panics on a value that JSON cannot hold, which only a programming error can produce.
func Document(value any) []byte {
	document, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return document
}

// Text makes outside text fit for a text column, which can hold neither NUL nor broken UTF-8.
func Text(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
