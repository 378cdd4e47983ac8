package registry

import (
	"fmt"
	"strings"
)

const (
	maxMessageBytes = 500
	// maxProblems is how many faults are looked for. A file can have one for every two bytes.
	maxProblems = 1000
)

// Problem is one fault or warning, and its place.
type Problem struct {
	// Path is like actions[2].permissions, and empty for the document as a whole.
	Path string `json:"path"`
	// Message ends with the line, where that is known.
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	return p.Path + ": " + p.Message
}

// Problems is an error that lists every fault, one a line.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// ProblemOnLine returns a problem of a whole document, whose message is safe to print.
func ProblemOnLine(line int, format string, args ...any) Problem {
	return problemAt("", line, format, args...)
}

// problemAt makes a problem that is safe to print. Line 0 is an unknown line.
func problemAt(path string, line int, format string, args ...any) Problem {
	message := clip(fmt.Sprintf(format, args...), maxMessageBytes)
	if line > 0 {
		message += fmt.Sprintf(" (line %d)", line)
	}
	return Problem{Path: Visible(path), Message: Visible(message)}
}

// under returns the problems with their paths placed below parent.
func (p Problems) under(parent string) Problems {
	for i := range p {
		p[i].Path = joinPath(Visible(parent), p[i].Path)
	}
	return p
}

func joinPath(parent, child string) string {
	if parent == "" || child == "" || child[0] == '[' {
		return parent + child
	}
	return clip(parent, 200) + "." + clip(child, 200)
}

// clip keeps a message short, whatever input it quotes.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// nearest returns the known word that is most like word. There must be one.
func nearest(word string, known []string) string {
	word = strings.ToLower(clip(word, 64))
	best, least := known[0], -1
	for _, candidate := range known {
		distance := editDistance(word, []rune(strings.ToLower(candidate)))
		if least < 0 || distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// editDistance counts the characters that must be inserted, deleted or replaced to turn from into to.
// It is written out here because a library for it would be one more module in every program that uses the Go SDK.
func editDistance(from string, to []rune) int {
	// distances[i] is the distance from the part of from that has been read to to[:i].
	distances := make([]int, len(to)+1)
	for i := range distances {
		distances[i] = i
	}
	for _, letter := range from {
		replaced := distances[0]
		distances[0]++
		for i, other := range to {
			if letter != other {
				replaced++
			}
			replaced, distances[i+1] = distances[i+1], min(replaced, distances[i]+1, distances[i+1]+1)
		}
	}
	return distances[len(to)]
}
