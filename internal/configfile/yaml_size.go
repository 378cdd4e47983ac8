package configfile

import (
	"bytes"
	"regexp"

	"github.com/sayso-dev/sayso/registry"
)

// maxYAMLParts is lower than the limit for JSON, since the library takes twice as much memory again for each.
const maxYAMLParts = 1_000_000

var tagDirective = regexp.MustCompile(`%TAG[ \t]+!`)

// checkYAMLSize refuses a file that would take too much memory to read. The library builds a whole document before
// it returns any of it, so the keys and values are counted beforehand, by the punctuation that each one needs.
// Punctuation in texts is counted too, so the count errs on the high side.
func checkYAMLSize(data []byte) error {
	// The library copies such a directive's prefix, of any length, into every value that uses it.
	if place := tagDirective.FindIndex(data); place != nil {
		_, err := refuse(1+bytes.Count(data[:place[0]], []byte("\n")), "the YAML directive %%TAG is not supported: remove it")
		return err
	}
	parts := 0
	for i, c := range data {
		switch c {
		case ':', '?', ',', '{':
			parts += 2 // Each can bring a key and its value.
		case '[', '#':
			parts++
		case '-':
			// A dash begins an item only before white space, which may be outside ASCII.
			if i+1 == len(data) || data[i+1] <= ' ' || data[i+1] > '~' {
				parts++
			}
		}
	}
	if most := min(maxYAMLParts, registry.MostParts(len(data))); parts > most {
		_, err := refuse(0, "the file has about %d keys and values, and YAML of its size may have %d: convert it to JSON, or leave some out", parts, most)
		return err
	}
	return nil
}
