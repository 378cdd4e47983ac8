package words

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

var (
	// pasted finds where a forwarded or answered mail begins. All that follows is someone else's.
	pasted = regexp.MustCompile(`(?ism)(^\s*-{2,}\s*(original|forwarded) message|^\s*begin forwarded message|^\s*(from|von|de|da|van):\s|\b(wrote|writes|said|says):).*`)
	// quoted finds quoted lines, code, and text between quotation marks. A mark left open runs to the end.
	quoted = regexp.MustCompile("(?s)(?m:^[ \\t]*>[^\\n]*)|```.*?(```|$)|`[^`]*(`|$)" +
		`|["“”„＂][^"“”„＂]*(["“”„＂]|$)|«[^»]*(»|$)|»[^«]*(«|$)|「[^」]*(」|$)|『[^』]*(』|$)|\B['‘].*?(['’]\B|$)`)
	numberInText = regexp.MustCompile(`\B-\d+(\.\d+)?|\d+(\.\d+)?`)
)

// Own returns the part of a message that its writer says in their own words: it leaves out what the
// message quotes, and its questions.
func Own(message string) string {
	for _, notOwn := range []*regexp.Regexp{pasted, quoted} {
		message = notOwn.ReplaceAllStringFunc(message, func(removed string) string {
			if strings.ContainsAny(removed, closingMarks+quotedMark) {
				return " " + quotedMark + " "
			}
			return " "
		})
	}
	return strings.TrimSpace(withoutQuestions(message))
}

// ContainAll reports whether each of the values is written in text, as a whole word or number and in
// any letter case. Only strings and numbers can be found.
func ContainAll(text string, values []jsontext.Value) bool {
	text = folded(text)
	return !slices.ContainsFunc(values, func(value jsontext.Value) bool { return !contains(text, value) })
}

func folded(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

func contains(text string, value jsontext.Value) bool {
	if value.Kind() == '0' {
		return containsNumber(text, string(value))
	}
	var phrase string
	return json.Unmarshal(value, &phrase) == nil && containsPhrase(text, folded(phrase))
}

// containsNumber compares numbers by value, so that 42.1 is found in "$42.10".
func containsNumber(text, literal string) bool {
	number, ok := new(big.Rat).SetString(literal)
	return ok && slices.ContainsFunc(numberInText.FindAllStringIndex(text, -1), func(at []int) bool {
		written, ok := new(big.Rat).SetString(text[at[0]:at[1]])
		return ok && written.Cmp(number) == 0 && standsAlone(text, at[0], at[1])
	})
}

func containsPhrase(text, phrase string) bool {
	if phrase == "" {
		return false
	}
	for from := 0; ; from++ {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return false
		}
		if from += at; standsAlone(text, from, from+len(phrase)) {
			return true
		}
	}
}

// standsAlone reports whether text[from:to] is not part of a longer word, id, address or number.
func standsAlone(text string, from, to int) bool {
	const joiners = ".,-_@+/"
	continues := func(neighbours []rune) bool {
		if len(neighbours) > 1 && strings.ContainsRune(joiners, neighbours[0]) {
			neighbours = neighbours[1:]
		}
		// In scripts that are written without spaces, a neighbouring letter does not show that a word goes on.
		return len(neighbours) > 0 && unicode.In(neighbours[0], unicode.Letter, unicode.Digit) &&
			!unicode.In(neighbours[0], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	}
	const reach = 8 // Bytes, enough for two characters.
	before := []rune(text[max(0, from-reach):from])
	slices.Reverse(before)
	return !continues(before) && !continues([]rune(text[to:min(len(text), to+reach)]))
}
