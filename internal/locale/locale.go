// Package locale reads the language and the time zone that a page claims to have. Neither is trusted.
package locale

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/language"
)

// Normalize keeps only the language, script and region of a tag, since its other parts could spell
// out any words to the model. It returns "" for a tag that is not well formed.
func Normalize(tag string) string {
	parsed, err := language.Parse(tag)
	if err != nil {
		return ""
	}
	base, script, region := parsed.Raw()
	parsed, _ = language.Compose(base, script, region)
	return parsed.String()
}

// zones saves reading a file on each turn.
var zones, _ = lru.New[string, *time.Location](1024)

// Zone returns the time zone of this name, or UTC if the time zone database has none.
func Zone(name string) *time.Location {
	if zone, ok := zones.Get(name); ok {
		return zone
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return time.UTC
	}
	zones.Add(name, zone)
	return zone
}
