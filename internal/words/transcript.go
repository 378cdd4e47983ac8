package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Heard is what a transcript turns out to be.
type Heard string

// The kinds of transcript. Only Speech reaches a thread.
const (
	// Speech is something that the person said.
	Speech Heard = "words"
	// Noise is nothing, a filler, or what transcribers invent from silence.
	Noise Heard = "noise"
	// Echo is, or may be, the assistant's own voice.
	Echo Heard = "echo"
	// Repeat asks to hear the last thing again.
	Repeat Heard = "repeat"
)

// The classes that only speech has. languages/en.txt describes each.
const (
	filler   class = "filler"
	invented class = "invented"
	again    class = "again"
)

// soundNote matches what a transcriber writes of a sound, such as [BLANK_AUDIO] or (coughs).
var soundNote = regexp.MustCompile(`\[[^\]]*\]|\([^)]*\)|（[^）]*）|【[^】]*】|\*[^*]*\*|♪[^♪]*♪`)

// fragment matches a lone word that breaks off. It also matches "y" and "n", which are answers only when typed.
var fragment = regexp.MustCompile(`^(?:\pL+[-–—]+|[yYnN][.,!]*)$`)

// maxNoiseBytes has room for a transcriber that repeats one phrase until its output is full.
const maxNoiseBytes = 4096

// Hear classifies a transcript. The text that it returns is the transcript, less any fillers before a yes or a no.
func Hear(transcript string) (text string, heard Heard) {
	if len(transcript) > maxNoiseBytes {
		return transcript, Speech
	}
	if fragment.MatchString(transcript) {
		return transcript, Noise
	}
	said := bareWords(soundNote.ReplaceAllString(transcript, " "))
	for _, language := range languages() {
		found, understood := language.classes(said)
		switch {
		case !understood:
		case slices.Contains(found, yes) || slices.Contains(found, no):
			if answer := language.afterFillers(transcript); ReadAnswer(answer) != Other {
				return answer, Speech
			}
		case slices.Contains(found, again):
			return transcript, Repeat
		default:
			return transcript, Noise
		}
	}
	return transcript, Speech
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

// afterFillers drops the fillers at the start of a transcript. Later ones stay, because someone who
// says "um, yes" has decided, and someone who says "yes, um" has not.
func (l language) afterFillers(transcript string) string {
	for {
		word := firstWord.FindString(transcript)
		if l[strings.Join(bareWords(word), " ")] != filler {
			return transcript
		}
		transcript = transcript[len(word):]
	}
}

// bareWords returns the words of a text, without any punctuation or symbols.
func bareWords(text string) []string {
	return slices.Concat(clauses(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) {
			return r
		}
		return ' '
	}, text))...)
}
