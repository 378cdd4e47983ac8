package words

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	// closingMarks are the question marks that end a question, in every script. U+037E is the Greek one.
	closingMarks = "?？؟⸮︖﹖\u037e፧᥅⳺⳻⹔꘏꛷𑅃‽⁇⁈⁉❓❔⍰㉄🙹🙺🙻🯄"
	// earlyMarks stand at the start of a question or, in Armenian, inside it.
	earlyMarks = "¿⸘𞥟՞"
	// quotedMark takes the place of a quotation that held a question mark, which may have been its sentence's.
	quotedMark = "\ufffc"

	// openers are the words with which questions commonly begin, in the languages that have capitals.
	openers = `Who|Whose|What|When|Where|Why|Which|How|Is|Are|Was|Were|Am|Do|Does|Did|Has|Have|Had|Can|Could|Will|Would|Shall|Should|May|` +
		`Isn|Aren|Wasn|Don|Doesn|Didn|Hasn|Haven|Won|Couldn|Wouldn|Shouldn|Any|Anything|` +
		`Wer|Wann|Wo|Warum|Wie|Welche[mnrs]?|Ist|Sind|Hast|Hat|Haben|Kann|Kannst|Können|Soll|Gibt|` +
		`Qui|Que|Quand|Où|Pourquoi|Comment|Combien|Quel(?:le)?s?|Est|Peux|Pouvez|` +
		`Chi|Che|Cosa|Quando|Dove|Perché|Come|Quant[aeio]|Qual[ei]?|Puoi|Hai|` +
		`Quem|Onde|Como|Pode|Você|Wat|Wanneer|Waar|Waarom|Hoe|Welke?|Zijn|Heb|Kan|Kun`
)

var (
	// questionEnd finds where a question ends. One that has an early mark and no other runs to the end of the message.
	questionEnd = regexp.MustCompile(`[` + earlyMarks + `][^` + closingMarks + `]*[` + closingMarks + `]*|[` + closingMarks + `]+|` + quotedMark)
	// addressQuery matches an address up to the question mark that starts its query.
	addressQuery = regexp.MustCompile(`://[^\s?]+\?\w|\?[\w%.-]+=`)
	// opening matches the start of a sentence that looks like a question.
	opening = regexp.MustCompile(`^\s*(?:[¿⸘]|(?:` + openers + `)(?:\PL|$))`)
	// sentenceEnd matches a sign that may end a sentence, with the word before it.
	sentenceEnd = regexp.MustCompile(`\S*[.!]\s+`)
	// abbreviated matches a word whose full stop need not end a sentence: initials, a number, a title or the like.
	abbreviated = regexp.MustCompile(`(?i)(?:^|[^\pL\d@.-])(?:\pL|(?:\pL{1,2}\.)+\pL{1,2}|\d+|mrs?|ms|mx|dr|dra|prof|st|sr|sra|jr|hr|fr|mme|sig|dhr|mevr|` +
		`rev|capt|gen|no|nr|vs|etc|inc|ltd|co|corp|dept|approx|ca|cf|incl|bzw|usw|ggf|\.*)\.\s+$`)
)

// withoutQuestions removes a text's questions, because small models often mistake one for an order. Removing too much
// costs the person only a card, so a question reaches back to the one before it unless it clearly starts later.
func withoutQuestions(text string) string {
	var kept strings.Builder
	// The text before from is dealt with. That from there to unread is in doubt: it stays unless a question ends after it.
	from, unread := 0, 0
	for _, end := range questionEnd.FindAllStringIndex(withPlainMarks(text), -1) {
		start, isClear := questionStart(text[unread:end[1]], unread == from)
		switch {
		case isClear:
			kept.WriteString(text[from:unread+start] + " ")
			from = end[1]
		case text[end[0]:end[1]] != quotedMark:
			// The question may have begun anywhere after the last of the two signs that never end an abbreviation.
			earlier := strings.TrimRightFunc(text[from:end[0]], func(r rune) bool { return r != '。' && r != '！' })
			kept.WriteString(earlier + " ")
			from = end[1]
		}
		unread = end[1]
	}
	kept.WriteString(text[from:])
	return strings.ReplaceAll(kept.String(), quotedMark, "")
}

// withPlainMarks returns a text of the same length in which every question mark is one: not those in addresses,
// and in Greek the semicolon too.
func withPlainMarks(text string) string {
	text = addressQuery.ReplaceAllStringFunc(text, func(address string) string { return strings.ReplaceAll(address, "?", "_") })
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Greek, r) }) {
		return strings.ReplaceAll(text, ";", "?")
	}
	return text
}

// questionStart finds the first sentence that opens as questions do. A full stop alone shows nothing, as in
// "5 p.m. Friday", and neither does a line break. The text may begin in the middle of a sentence.
func questionStart(text string, beginsSentence bool) (start int, found bool) {
	if beginsSentence && opening.MatchString(text) {
		return 0, true
	}
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		if opening.MatchString(text[end[1]:]) && !abbreviated.MatchString(text[end[0]:end[1]]) {
			return end[1], true
		}
	}
	return 0, false
}
