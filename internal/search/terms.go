package search

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	stemmer "github.com/blevesearch/snowballstem/english"
	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes is the length of the longest word that is indexed. It leaves out hashes and keys.
const maxWordBytes = 48

// prefixBytes is the length of the start of a stem that counts as a term too. This matches words that an
// English stemmer keeps apart, such as "cancel" and "cancelación", or a word and most of its misspellings.
const prefixBytes = 5

// term is something that a query and a document can have in common.
type term struct {
	// hash has the bits below termShift clear. Two terms seldom share the rest, and the cost is then one false match.
	hash uint64
	kind termKind
}

type termKind uint8

const (
	stemTerm termKind = iota
	prefixTerm
	// pairTerm is two stems with nothing but stop words and punctuation between them. It favours a text that has the query's phrases.
	pairTerm
)

// kindWeights say how much a match of each kind counts.
var kindWeights = [...]float32{stemTerm: 1, prefixTerm: 0.5, pairTerm: 0.5}

func hashOf(text string) uint64 { return xxhash.Sum64String(text) &^ belowTerm }

// pairOf mixes two hashes, so that their order matters.
func pairOf(first, second uint64) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	return first*oddMultiplier + second
}

// stopWords are the stems of English words that queries are full of. Documents seldom have some of
// them, so without this list they would count as rare and important.
var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a an the and or but if so as of at by for from in into to with about
		i me my we us our you your he she him his her it its they them their this that these those there here
		am is are was were be been do does did have has had can could will would shall should may might
		what which who how please want need like just also s t d m ll re ve`) {
		set[stemOf(word)] = true
	}
	return set
}()

// wordTerms are the hashes of a word's terms. A stop word has neither, and a short one no prefix.
type wordTerms struct{ stem, prefix uint64 }

// termReader turns text into the terms that a search compares. It remembers the words that it has stemmed.
type termReader map[string]wordTerms

func (reader termReader) of(word string) wordTerms {
	terms, known := reader[word]
	if known {
		return terms
	}
	if stem := stemOf(word); !stopWords[stem] {
		terms.stem = hashOf(stem)
		if len(stem) >= prefixBytes {
			terms.prefix = hashOf(stem[:prefixBytes] + "-")
		}
	}
	reader[word] = terms
	return terms
}

// read gives the terms of each word, with names split at punctuation and at camelCase. Scripts that
// put no space between words give each pair of characters, and each Chinese character alone.
func (reader termReader) read(text string, yield func(term)) {
	text = norm.NFKC.String(text)
	start, last, lastAt, lastStem := -1, rune(0), 0, uint64(0)
	endWord := func(end int) {
		var word wordTerms
		if start >= 0 && end-start <= maxWordBytes {
			word = reader.of(text[start:end])
		}
		if start = -1; word.stem == 0 {
			return
		}
		yield(term{word.stem, stemTerm})
		if word.prefix != 0 {
			yield(term{word.prefix, prefixTerm})
		}
		if lastStem != 0 {
			yield(term{pairOf(lastStem, word.stem), pairTerm})
		}
		lastStem = word.stem
	}
	for at, r := range text {
		switch {
		case isUnspaced(r):
			endWord(at)
			end := at + len(string(r))
			if unicode.Is(unicode.Han, r) {
				yield(term{hashOf(text[at:end]), stemTerm})
			}
			if isUnspaced(last) {
				yield(term{hashOf(text[lastAt:end]), stemTerm})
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

// stemOf returns a word's English stem, in lower case and without accents.
func stemOf(word string) string {
	env := snowballstem.NewEnv(Unaccented(word))
	stemmer.Stem(env)
	return env.Current()
}

// Unaccented returns a text decomposed, in lower case and without accents. The marks of scripts such as Thai and Japanese stay.
func Unaccented(text string) string {
	return strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}
