package words

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed languages/*.txt
var languageFiles embed.FS

// class is the part that a phrase plays in an answer. languages/en.txt describes each.
type class string

const (
	yes     class = "yes"
	no      class = "no"
	polite  class = "polite"
	unclear class = "unclear"
)

// language maps each phrase, as its words joined by spaces, to its class.
type language map[string]class

var languages = sync.OnceValue(func() []language {
	// Neither call can fail: the pattern is constant and the files are embedded.
	names, _ := fs.Glob(languageFiles, "languages/*.txt")
	var all []language
	for _, name := range names {
		text, _ := languageFiles.ReadFile(name)
		all = append(all, parseLanguage(string(text)))
	}
	return all
})

func parseLanguage(text string) language {
	phrases := language{}
	for line := range strings.Lines(text) {
		name, list, found := strings.Cut(line, ":")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		for _, phrase := range clauses(list) {
			phrases[strings.Join(phrase, " ")] = class(name)
		}
	}
	return phrases
}

// read gives the answer that the clauses make when every word belongs to a phrase of this language.
func (l language) read(clauses [][]string) Answer {
	var found []class
	for _, words := range clauses {
		for len(words) > 0 {
			class, length := l.longestPhrase(words)
			if class != yes && class != no && class != polite {
				return Other
			}
			found, words = append(found, class), words[length:]
		}
	}
	switch saysYes, saysNo := slices.Contains(found, yes), slices.Contains(found, no); {
	case saysYes == saysNo:
		return Other
	case saysYes:
		return Yes
	default:
		return No
	}
}

// longestPhrase finds the phrase that words start with. Unknown words are unclear.
func (l language) longestPhrase(words []string) (class, int) {
	phrase := strings.Join(words, " ")
	for length := len(words); length > 0; length-- {
		if class, known := l[phrase]; known {
			return class, length
		}
		phrase = strings.TrimSuffix(strings.TrimSuffix(phrase, words[length-1]), " ")
	}
	return unclear, 0
}
