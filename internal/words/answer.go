// Package words reads what a person typed or said: whether it is a yes or a no, whether a transcript
// is only noise, and which parts of a message are the person's own. It does no I/O, and asks no model.
package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Answer is what a person's words say to a card.
type Answer int

// The answers. Whatever is not plainly a yes or a no is Other.
const (
	Other Answer = iota
	Yes
	No
)

func (a Answer) String() string { return [...]string{Other: "other", Yes: "yes", No: "no"}[a] }

// maxAnswerBytes is far more than any yes or no needs, so a long message costs nothing to read.
const maxAnswerBytes = 256

// ReadAnswer says whether messages are a yes or a no. Apart from polite phrases and plain punctuation,
// each message must be that answer and nothing else, in one language.
func ReadAnswer(messages ...string) Answer {
	answer := Other
	for i, message := range messages {
		next := readMessage(message)
		contradicts := i > 0 && next != answer
		if next == Other || contradicts {
			return Other
		}
		answer = next
	}
	return answer
}

func readMessage(message string) Answer {
	if len(message) > maxAnswerBytes {
		return Other
	}
	return readIn(languages(), clauses(message))
}

// readIn gives the answer on which all the languages that understand the clauses agree.
func readIn(languages []language, clauses [][]string) Answer {
	answer := Other
	for _, language := range languages {
		switch next := language.read(clauses); {
		case next == Other:
		case answer != Other && next != answer:
			return Other
		default:
			answer = next
		}
	}
	return answer
}

const (
	// accents are the combining marks that people often leave off when they type. Other marks, such as
	// a stroke through a letter, are kept.
	accents = "\u0300\u0301\u0302\u0303\u0308\u0327"
	// joiners stand between the words of one phrase.
	joiners = "-'’"
	// pauses end a clause without changing its meaning. Any other sign, such as a question mark, a quote
	// or another emoji, stays in its word. No language knows such a word, so the message is not an answer.
	pauses = ".,;!¡。、\n👍🙏🏻🏼🏽🏾🏿"
)

// clauses splits text at its pauses, and each clause into lower-case words without accents.
func clauses(text string) [][]string {
	text = strings.ToLower(norm.NFKD.String(text))
	if strings.Contains(text, "..") {
		return nil // Someone who writes "yes..." is hesitating.
	}
	var result [][]string
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(pauses, r) }) {
		result = append(result, splitWords(clause))
	}
	return result
}

// splitWords splits a clause into words. In scripts that need no spaces, each character counts as a word.
func splitWords(clause string) []string {
	var spaced strings.Builder
	for _, r := range clause {
		switch {
		case strings.ContainsRune(accents, r):
		case strings.ContainsRune(joiners, r):
			spaced.WriteByte(' ')
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.Fields(spaced.String())
}
