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

var (
	// negation matches the words that turn a sentence round, in the ten languages. The list is model-written.
	negation = regexp.MustCompile(`(?:^|[^\pL])(?:no|not|never|nor|neither|none|cannot|dont|stop|avoid|without|except|unless|` +
		`nunca|jam[áa]i?s|ni|sin|ne|pas|sans|nicht|nie|niemals|kein\pL*|ohne|não|nem|sem|non|mai|senza|niet|nooit|geen|zonder|안)(?:$|[^\pL])|` +
		`n['’]t|[不没别勿않못]|ない|ません|禁止|지 ?[마말]`)
	sentenceBreak = regexp.MustCompile(`[.!?]\s|[。！？\n]`)
)

// Restates reports whether a text uses only words that were said, give or take small words and a final s.
// An address or a number must have been said whole, and a negation must not be lost.
func Restates(text, said string) bool {
	text, said = folded(text), folded(said)
	negations := len(negation.FindAllString(text, -1))
	// A sentence with more negations than the text may mean the opposite, so its words do not count.
	sentences := slices.DeleteFunc(sentenceBreak.Split(said, -1), func(s string) bool { return len(negation.FindAllString(s, -1)) > negations })
	said = strings.Join(sentences, "\n")
	saidWords := map[string]bool{}
	for _, word := range strings.FieldsFunc(said, isGap) {
		saidWords[baseForm(word)] = true
	}
	return !slices.ContainsFunc(strings.FieldsFunc(text, isGap), func(word string) bool {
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
