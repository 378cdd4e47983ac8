package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var quotedLine = regexp.MustCompile(`(?m)^[ \t]*>.*`)

// Written returns what the writer of a message wrote themselves: all but the mail that they pasted and the lines that
// they quoted. Unlike Own it keeps questions, and words between quotation marks, since people give addresses so.
func Written(message string) string {
	return quotedLine.ReplaceAllString(pasted.ReplaceAllString(message, " "), " ")
}

// addedByModels holds the words that a model adds when it turns "I like tea" into "The user likes tea". None of them negates.
var addedByModels = strings.Fields("a an the user person they their them he his she her i my me is are am be has have to of in on at for with and as that")

// Restates reports whether a text uses only words that were said, give or take small words and a final s.
// An address or a number must have been said whole.
func Restates(text, said string) bool {
	said = folded(said)
	saidWords := map[string]bool{}
	for _, word := range strings.FieldsFunc(said, isGap) {
		saidWords[baseForm(word)] = true
	}
	return !slices.ContainsFunc(strings.FieldsFunc(folded(text), isGap), func(word string) bool {
		base := baseForm(word)
		// Where words are not set apart by spaces, the whole phrase must have been said.
		isSaidPhrase := strings.ContainsFunc(word, isUnspaced) && strings.Contains(said, base)
		isFiller := slices.ContainsFunc(addedByModels, func(other string) bool { return baseForm(other) == base })
		return base != "" && !saidWords[base] && !isSaidPhrase && !isFiller
	})
}

func isGap(r rune) bool { return unicode.IsSpace(r) || r == '。' || r == '、' }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func baseForm(word string) string {
	word = strings.TrimFunc(word, unicode.IsPunct)
	if base, plural := strings.CutSuffix(word, "s"); plural && len(base) > 2 && !strings.ContainsAny(base, ".@") {
		return strings.TrimRight(base, "'’")
	}
	return word
}
