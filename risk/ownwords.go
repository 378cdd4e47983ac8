package risk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

var (
	// pasted finds where a forwarded or answered mail begins. All that follows is someone else's.
	pasted = regexp.MustCompile(`(?ism)(^\s*-{2,}\s*(original|forwarded) message|^\s*begin forwarded message|^\s*(from|von|de|da|van):\s|\b(wrote|writes|said|says):).*`)
	// quoted finds quoted lines, code, and text between quotation marks. A mark left open runs to the end.
	quoted = regexp.MustCompile("(?s)(?m:^[ \\t]*>[^\\n]*)|```.*?(```|$)|`[^`]*(`|$)" +
		`|["“”„＂][^"“”„＂]*(["“”„＂]|$)|«[^»]*(»|$)|»[^«]*(«|$)|「[^」]*(」|$)|『[^』]*(』|$)|\B['‘].*?(['’]\B|$)`)
	// asked finds sentences that are questions. Small models often take one for an order, and a card costs little.
	asked        = regexp.MustCompile(`(?:[^.!?？。！\n]|[.!]\S)*(?:？|\?\B)`)
	numberInText = regexp.MustCompile(`\B-\d+(\.\d+)?|\d+(\.\d+)?`)
)

// OwnWords returns a message without what it quotes, and without its questions.
func OwnWords(message string) string {
	for _, notOwn := range []*regexp.Regexp{pasted, quoted, asked} {
		message = notOwn.ReplaceAllString(message, " ")
	}
	return strings.TrimSpace(message)
}

// SaidIn reports whether each scoped argument is either fixed by the scope, or stands in the words.
func (s Scope) SaidIn(words string, arguments map[string]jsontext.Value) bool {
	words = folded(words)
	for name, constraint := range s {
		if !constraint.Fixed() && slices.ContainsFunc(itemsOf(arguments[name]), func(value jsontext.Value) bool { return !standsIn(words, value) }) {
			return false
		}
	}
	return true
}

func folded(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

func standsIn(words string, value jsontext.Value) bool {
	if number := Number(value); number != nil {
		return slices.ContainsFunc(numberInText.FindAllStringIndex(words, -1), func(at []int) bool {
			written := Number(jsontext.Value(words[at[0]:at[1]]))
			return written != nil && written.Cmp(number) == 0 && standsAlone(words, at[0], at[1])
		})
	}
	text, _ := textOf(value)
	if text = folded(text); text == "" {
		return false
	}
	for from := 0; ; from++ {
		at := strings.Index(words[from:], text)
		if at < 0 {
			return false
		}
		if from += at; standsAlone(words, from, from+len(text)) {
			return true
		}
	}
}

// standsAlone reports whether words[from:to] is no part of a longer word, id, address or number.
func standsAlone(words string, from, to int) bool {
	const joiners = ".,-_@+/"
	continues := func(neighbours []rune) bool {
		if len(neighbours) > 1 && strings.ContainsRune(joiners, neighbours[0]) {
			neighbours = neighbours[1:]
		}
		// Scripts that are written without spaces give no edge to go by.
		return len(neighbours) > 0 && unicode.In(neighbours[0], unicode.Letter, unicode.Digit) &&
			!unicode.In(neighbours[0], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	}
	const reach = 8 // Bytes, enough for two characters.
	before := []rune(words[max(0, from-reach):from])
	slices.Reverse(before)
	return !continues(before) && !continues([]rune(words[to:min(len(words), to+reach)]))
}
