package search

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	stemmer "github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes is the length of the longest word that is indexed. It leaves out hashes and keys.
const maxWordBytes = 48

// prefixBytes is the length of the start of a stem that counts as a term too. This matches words that an
// English stemmer keeps apart, such as "cancel" and "cancelación", or a word and most of its misspellings.
const prefixBytes = 5

// stopWords are the stems of English words that queries are full of. Documents seldom have some of
// them, so without this list they would count as rare and important.
var stopWords = func() map[string]bool {
	set, stems := map[string]bool{}, termReader{}
	for word := range strings.FieldsSeq(`a an the and or but if so as of at by for from in into to with about
		i me my we us our you your he she him his her it its they them their this that these those there here
		am is are was were be been do does did have has had can could will would shall should may might
		what which who how please want need like just also s t d m ll re ve`) {
		set[stems.of(word)] = true
	}
	return set
}()

// termReader turns text into the terms that a search compares. It remembers the stems that it has made.
type termReader map[string]string

// read gives a term for each word, with names split at punctuation and at camelCase. Scripts that
// put no space between words give each pair of characters, and each Chinese character alone.
func (stems termReader) read(text string, yield func(term string)) {
	text = norm.NFKC.String(text)
	start, last, lastAt := -1, rune(0), 0
	endWord := func(end int) {
		if start >= 0 && end-start <= maxWordBytes {
			if stem := stems.of(text[start:end]); !stopWords[stem] {
				yield(stem)
				if len(stem) >= prefixBytes {
					yield(stem[:prefixBytes] + "-")
				}
			}
		}
		start = -1
	}
	for at, r := range text {
		switch {
		case isUnspaced(r):
			endWord(at)
			end := at + len(string(r))
			if unicode.Is(unicode.Han, r) {
				yield(text[at:end])
			}
			if isUnspaced(last) {
				yield(text[lastAt:end])
			}
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			endWord(at)
		case start < 0:
			start = at
		case unicode.IsUpper(r) && unicode.IsLower(last), unicode.IsDigit(r) != unicode.IsDigit(last):
			endWord(at)
			start = at
		case unicode.IsLower(r) && unicode.IsUpper(last) && lastAt > start && !endsPlural(text[at:]):
			// The last capital of HTTPServer starts a word, and that of IDs does not.
			endWord(lastAt)
			start = lastAt
		}
		last, lastAt = r, at
	}
	endWord(len(text))
}

func endsPlural(rest string) bool {
	wordGoesOn := len(rest) > 1 && 'a' <= rest[1] && rest[1] <= 'z'
	return rest[0] == 's' && !wordGoesOn
}

// isUnspaced reports whether r is of a script that puts no spaces between words. That includes Korean,
// which has spaces but joins its endings to its words.
func isUnspaced(r rune) bool {
	const firstThai = 0x0e00 // None of these scripts comes before Thai, so most text skips the tables.
	if r < firstThai {
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// of returns a word's English stem, in lower case and without accents.
func (stems termReader) of(word string) string {
	stem, known := stems[word]
	if !known {
		env := snowballstem.NewEnv(strings.Map(func(r rune) rune {
			if 0x300 <= r && r <= 0x36f {
				return -1
			}
			return unicode.ToLower(r)
		}, norm.NFD.String(word)))
		stemmer.Stem(env)
		stem = env.Current()
		stems[word] = stem
	}
	return stem
}
