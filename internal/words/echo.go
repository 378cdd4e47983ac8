package words

import (
	"slices"
	"strings"
)

// maxEchoLetters is more than anyone says in the longest utterance. It bounds the cost of a comparison.
const maxEchoLetters = 2000

// Resembles reports whether a transcript could be a stretch of what was spoken, with up to a third of its letters misheard.
func Resembles(transcript, spoken string) bool {
	heard := []rune(letters(transcript))
	if len(heard) == 0 || len(heard) > maxEchoLetters {
		return false
	}
	// edits[i] is the fewest changes that make heard[:i] a stretch ending at the current letter.
	edits := make([]int, len(heard)+1)
	for i := range edits {
		edits[i] = i
	}
	for _, letter := range letters(spoken) {
		diagonal := 0
		for i, other := range heard {
			if letter != other {
				diagonal++
			}
			diagonal, edits[i+1] = edits[i+1], min(diagonal, edits[i]+1, edits[i+1]+1)
		}
		if edits[len(heard)] <= len(heard)/3 {
			return true
		}
	}
	return false
}

// Quotes reports whether a transcript is three or more words, exactly as they stand in one of the texts.
func Quotes(transcript string, texts ...string) bool {
	heard := letters(transcript)
	return len(bareWords(transcript)) >= 3 && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(letters(text), heard) })
}

// letters returns a text without punctuation or spaces, because a transcriber may write "A-17", "A 17" or "A17".
func letters(text string) string { return strings.Join(bareWords(text), "") }
