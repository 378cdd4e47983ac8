package risk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Heard is what a transcript turns out to be.
type Heard string

// What may be heard. Only Words reach a thread.
const (
	Words Heard = "words"
	// Noise is nothing, a filler, or what transcribers invent from silence.
	Noise Heard = "noise"
	// Echo is, or may be, the assistant's own voice.
	Echo Heard = "echo"
	// Repeat asks to hear the last thing again.
	Repeat Heard = "repeat"
)

// The classes that only speech has. words/en.txt describes each.
const (
	filler   class = "filler"
	invented class = "invented"
	again    class = "again"
)

// soundNote matches what a transcriber writes of a sound, such as [BLANK_AUDIO] or (coughs).
var soundNote = regexp.MustCompile(`\[[^\]]*\]|\([^)]*\)|（[^）]*）|【[^】]*】|\*[^*]*\*|♪[^♪]*♪`)

// scrap matches a lone word that breaks off, and the y or n that only a keyboard means as an answer.
var scrap = regexp.MustCompile(`^(?:\pL+[-–—]+|[yYnN][.,!]*)$`)

// maxNoiseBytes has room for a transcriber that repeats one phrase until its output is full.
const maxNoiseBytes = 4096

// Hear sorts a transcript. The text that it returns is the transcript, less any fillers before a yes or a no.
func Hear(transcript string) (text string, heard Heard) {
	if len(transcript) > maxNoiseBytes {
		return transcript, Words
	}
	if scrap.MatchString(transcript) {
		return transcript, Noise
	}
	said := bareWords(soundNote.ReplaceAllString(transcript, " "))
	for _, language := range languages() {
		found, understood := language.classes(said)
		switch {
		case !understood:
		case slices.Contains(found, yes) || slices.Contains(found, no):
			if answer := language.afterFillers(transcript); ReadAnswer(answer) != Other {
				return answer, Words
			}
		case slices.Contains(found, again):
			return transcript, Repeat
		default:
			return transcript, Noise
		}
	}
	return transcript, Words
}

// classes returns the class of each phrase, if all the words belong to phrases of this language.
func (l language) classes(words []string) (found []class, understood bool) {
	const longest = 32
	for len(words) > 0 {
		class, length := l.longestPhrase(words[:min(longest, len(words))])
		if class == unclear {
			return nil, false
		}
		found, words = append(found, class), words[length:]
	}
	return found, true
}

// firstWord matches a word with the signs that follow it.
var firstWord = regexp.MustCompile(`^[^\s、，]+[\s、，]*`)

// afterFillers drops only leading ones: "um, yes" has made up its mind, and "yes, um" has not.
func (l language) afterFillers(transcript string) string {
	for {
		word := firstWord.FindString(transcript)
		if l[strings.Join(bareWords(word), " ")] != filler {
			return transcript
		}
		transcript = transcript[len(word):]
	}
}

// bareWords are a text's words, with no signs at all.
func bareWords(text string) []string {
	return slices.Concat(clauses(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) {
			return r
		}
		return ' '
	}, text))...)
}
