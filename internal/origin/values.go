package origin

import (
	"iter"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// value is a string, a number or a key somewhere in a JSON document.
type value struct {
	text string
	// argument is the top-level key that it lies under, and name is the nearest key. A key has no name.
	argument, name string
}

// valuesOf reads a document as far as it is well formed, so a result that was cut gives the values that are whole.
func valuesOf(document string) iter.Seq[value] {
	return func(yield func(value) bool) {
		decoder := jsontext.NewDecoder(strings.NewReader(document), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		// names holds the nearest key at each depth.
		names := []string{""}
		for {
			token, err := decoder.ReadToken()
			if err != nil {
				return
			}
			depth := decoder.StackDepth()
			switch token.Kind() {
			case '{', '[':
				names = append(names[:depth], names[depth-1])
			case '"', '0':
				v := value{text: token.String(), name: names[depth]}
				if within, count := decoder.StackIndex(depth); within == '{' && count%2 == 1 {
					names[depth], v.name = v.text, ""
				}
				if v.argument = names[min(1, depth)]; !yield(v) {
					return
				}
			}
		}
	}
}

// StringsOf returns the text of each key, string and number of a JSON document.
func StringsOf(document string) (all []string) {
	for v := range valuesOf(document) {
		all = append(all, v.text)
	}
	return all
}

var (
	identifierName = regexp.MustCompile(`(?:^|[_-])(?i:ids?|uuid|sku)$|[a-z](?:Ids?|IDs?)$`)
	// code matches a value such as A-1042 or cus_9s6XKzkN. A date, a time, a version or a size does not start so.
	code    = regexp.MustCompile(`^[A-Za-z][A-Za-z_#-]*\d[\w-]*$`)
	oneWord = regexp.MustCompile(`^\S{1,200}$`)
)

// isIdentifier reports whether a value names one particular thing, so that the model cannot rightly have made it up.
func (v value) isIdentifier() bool {
	const minCodeLength = 4
	if v.name == "" || !oneWord.MatchString(v.text) {
		return false
	}
	looksLikeCode := len(v.text) >= minCodeLength && code.MatchString(v.text)
	return looksLikeCode || identifierName.MatchString(v.name)
}
