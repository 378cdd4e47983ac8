package conversations

import (
	"context"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/internal/store"
)

const (
	// maxWords is how many different words of one thread can be searched for.
	maxWords = 5000
	// maxSearchWords leaves room for a phrase of Chinese, whose every character is a word.
	maxSearchWords = 24
)

var (
	// Korean joins its endings to its words, so it is searched by syllables, as Chinese and Japanese are by characters.
	hangulSyllable = regexp.MustCompile(`\p{Hangul}`)
	unspacedRun    = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Hangul}]{2,}`)
)

// fold also drops accents, since people who write to an assistant often leave them out.
func fold(text string) string { return norm.NFC.String(search.Unaccented(audit.Fold(text))) }

// wordsIn yields the words of a text as the audit splits them, except in Korean.
func wordsIn(text string) iter.Seq[string] {
	text = fold(text)
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Hangul, r) }) {
		text = hangulSyllable.ReplaceAllString(text, " $0 ")
	}
	return audit.Words(text)
}

// Words gathers the first different words of a thread. Its zero value has none.
type Words struct{ set map[string]bool }

// Add takes a text whose sensitive values have been masked.
func (w *Words) Add(text string) {
	if w.set == nil {
		w.set = map[string]bool{}
	}
	for word := range wordsIn(text) {
		if len(w.set) == maxWords {
			return
		}
		w.set[word] = true
	}
}

// Save returns the step that makes these the words by which a thread is found.
func (w *Words) Save(ctx context.Context, app string, thread uuid.UUID, began time.Time) store.Step {
	return store.Exec(ctx, (*store.Queries).ThreadWordsSave, store.ThreadWordsSaveParams{
		AppID: app, ThreadID: thread, At: began, Words: slices.Collect(maps.Keys(w.set)),
	})
}

// wanted is what a search has yet to find in a thread.
type wanted struct {
	words []string
	// runs are the stretches of the query that have no spaces. Their characters must also stand together in the thread.
	runs []string
}

func parseSearch(query string) (w wanted, err error) {
	for word := range wordsIn(query) {
		if len(w.words) <= maxSearchWords && !slices.Contains(w.words, word) {
			w.words = append(w.words, word)
		}
	}
	if len(w.words) == 0 || len(w.words) > maxSearchWords {
		return w, fault.New(fault.Invalid, "search_invalid", "Search for 1 to %d words, ids or numbers.", maxSearchWords)
	}
	w.runs = unspacedRun.FindAllString(fold(query), -1)
	return w, nil
}

func (w wanted) count() int { return len(w.words) + len(w.runs) }

// without returns what is still wanted after a text.
func (w wanted) without(text string) wanted {
	w, text = wanted{slices.Clone(w.words), slices.Clone(w.runs)}, fold(text)
	w.runs = slices.DeleteFunc(w.runs, func(run string) bool { return strings.Contains(text, run) })
	// Splitting a text into words costs far more than this test, which most texts fail.
	if !slices.ContainsFunc(w.words, func(word string) bool { return strings.Contains(text, word) }) {
		return w
	}
	for found := range wordsIn(text) {
		if w.words = slices.DeleteFunc(w.words, func(word string) bool { return word == found }); len(w.words) == 0 {
			break
		}
	}
	return w
}
