package voice

import (
	"regexp"
	"strings"
	"unicode"
)

// longID is the length from which a mix of letters and digits, or a row of digits, is no use to hear.
const longID = 12

var (
	image    = regexp.MustCompile(`!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])?|</?[a-zA-Z][^<>]*>`)
	link     = regexp.MustCompile(`\[([^\]]*)\](?:\((?:[^()]|\([^()]*\))*\)?|\[[^\]]*\])`)
	address  = regexp.MustCompile(`(?:https?://|mailto:|www\.)[!-~]*[^\s.,;:!?)[:^ascii:]]`)
	code     = regexp.MustCompile("`+[^`]*`*")
	codeWord = regexp.MustCompile(`^[\pL\pN#-]{1,11}$`)
	token    = regexp.MustCompile(`[0-9A-Za-z][0-9A-Za-z_-]+`)
	// readable is a date, or words and short numbers joined by hyphens.
	readable = regexp.MustCompile(`^(?:[A-Za-z]+|\d{1,4})(?:-(?:[A-Za-z]+|\d{1,4})){1,3}$`)
	markup   = strings.NewReplacer("*", "", "~~", "", "_", " ", "|", " ", `\`, "", "()", "")
	gap      = regexp.MustCompile(` ([.,;:!?])( |$)`)
)

// speakable is what is worth hearing of some Markdown: its words, without markup, addresses, code, emoji or long ids.
func speakable(text string) string {
	text = image.ReplaceAllString(text, " ")
	text = link.ReplaceAllString(text, "$1")
	text = address.ReplaceAllString(text, "")
	text = code.ReplaceAllStringFunc(text, func(span string) string { return codeWord.FindString(strings.Trim(span, "`")) })
	text = token.ReplaceAllStringFunc(text, func(word string) string {
		if len(word) >= longID && strings.ContainsAny(word, "0123456789") && !readable.MatchString(word) {
			return ""
		}
		return word
	})
	text = strings.Map(func(r rune) rune {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.So, unicode.Sk, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, markup.Replace(text))
	if !strings.ContainsFunc(text, pronounced) {
		return ""
	}
	return gap.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1$2")
}

func pronounced(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
