package mask

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/registry"
)

const (
	// A value shorter than minLength is masked only where it is marked, and one shorter than minLengthInWord only as
	// a word of its own. Otherwise it would blank every place where its characters occur.
	minLength, minLengthInWord = 2, 3
	// minCutLength is how much of a value must stand before a cut to be masked there.
	minCutLength = 3
)

// Masker masks a set of values, in time that is linear in the values and the text. A nil Masker has no values.
type Masker struct {
	// matcher is built on first use, since most of the steps that have a Masker give it no text.
	matcher func() *matcher
}

// Masker returns the masker of the values.
func (values Values) Masker() *Masker {
	if len(values) == 0 {
		return nil
	}
	return &Masker{sync.OnceValue(func() *matcher {
		// The mask itself is a pattern, so that masking a text twice changes nothing.
		patterns := []pattern{{text: registry.Masked}}
		for _, value := range values.distinct() {
			for _, spelling := range spellings(value) {
				if folded := fold(spelling).text; len(folded) >= minLength {
					patterns = append(patterns, pattern{string(folded), value})
				}
			}
		}
		return newMatcher(patterns)
	})}
}

// Text masks the values in a text, and the start of one that an ellipsis cuts off.
func (m *Masker) Text(text string) string { return m.mask(text, false) }

// Excerpt is Text for the start of a longer text, which may end inside a value.
func (m *Masker) Excerpt(text string) string { return m.mask(text, true) }

// Headline is [content.Headline] of a text that has been masked first.
func (m *Masker) Headline(text string) string { return content.Headline(m.Text(text)) }

// span is a range of bytes in a text.
type span struct{ start, end int }

func (m *Masker) mask(text string, isExcerpt bool) string {
	if m == nil {
		return text
	}
	matcher, folded := m.matcher(), fold(text)
	var spans []span
	for i, state := range matcher.states(folded.text) {
		length := matcher.longestMatch(state)
		if begun := matcher.depth(state); begun >= minCutLength {
			endsExcerpt := isExcerpt && i == len(folded.text)-1
			if endsExcerpt || strings.HasPrefix(text[folded.source(i, 1).end:], "…") {
				length = begun
			}
		}
		if length == 0 {
			continue
		}
		found := folded.source(i, length)
		if length < minLengthInWord && !isWord(text, found) {
			continue
		}
		// Values that overlap become one mask, so that no part of either shows.
		for len(spans) > 0 && spans[len(spans)-1].end > found.start {
			found.start, spans = min(found.start, spans[len(spans)-1].start), spans[:len(spans)-1]
		}
		spans = append(spans, found)
	}
	if spans == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(registry.Masked)
		done = s.end
	}
	return out.String() + text[done:]
}

func isWord(text string, s span) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:s.start])
	after, _ := utf8.DecodeRuneInString(text[s.end:])
	return !unicode.In(before, unicode.Letter, unicode.Digit) && !unicode.In(after, unicode.Letter, unicode.Digit)
}

// Found returns the values that occur in any of the texts.
func (m *Masker) Found(texts ...string) (found Values) {
	if m == nil {
		return nil
	}
	seen := map[int32]bool{}
	for _, text := range texts {
		matcher := m.matcher()
		for _, state := range matcher.states(fold(text).text) {
			found = append(found, matcher.newValues(state, seen)...)
		}
	}
	return slices.DeleteFunc(found.distinct(), func(value string) bool { return value == "" })
}
