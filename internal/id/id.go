// Package id makes the ids of Sayso's own things, and checks those that clients choose.
package id

import (
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBytes is the longest id that a client may choose.
const MaxBytes = 200

// New returns a random id that starts with a prefix such as "call_".
func New(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Valid reports whether a client's id can be stored, indexed and logged as it is.
func Valid(id string) bool {
	return id != "" && len(id) <= MaxBytes && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}
