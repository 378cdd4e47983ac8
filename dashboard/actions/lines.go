package actions

import "strings"

const contextLines = 2

// editText lays one side of an edit out as lines.
func editText(key, text string) []string {
	switch {
	case text == "":
		text = "(not set)"
	case key == "parameters":
		text = indented(text)
	}
	return strings.Split(visibleLines(text), "\n")
}

// splitLines returns the lines from the first difference between two texts to the last, with a few
// unchanged lines on each side.
func splitLines(before, after []string) (lead, removed, added, tail []string) {
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	b, a := len(before), len(after)
	for min(b, a) > start && before[b-1] == after[a-1] {
		b, a = b-1, a-1
	}
	return before[max(0, start-contextLines):start], before[start:b], after[start:a], before[b:min(len(before), b+contextLines)]
}
