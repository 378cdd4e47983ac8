package inert

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

var (
	plainOpening = regexp.MustCompile("^```[\\w+#-]*$")
	// upsetsFences matches what can open a block in which a later ``` starts no code: HTML, mathematics, a directive, or a fence of another form.
	upsetsFences = regexp.MustCompile("```|~~~|:::|\\$\\$|<[A-Za-z!?/]|\r")
)

// fence tracks whether a message is inside a code block that every renderer takes for one: a block that opens with
// exactly three backticks at the start of a line, with nothing earlier in the message that could change their meaning.
type fence struct {
	line      []byte
	backticks int
	inside    bool
	// closing means that the block has just met three backticks, and unsure that no later block can be trusted.
	closing, unsure bool
}

// advance takes the next character, and reports whether it is code.
func (f *fence) advance(r rune) (isCode bool) {
	if f.unsure {
		return false
	}
	isCode = f.inside
	if f.backticks++; r != '`' {
		f.backticks = 0
	}
	if f.inside && f.backticks == 3 {
		f.inside, f.closing = false, true
	}
	if r != '\n' {
		f.line = utf8.AppendRune(f.line, r)
		return isCode
	}
	switch {
	case f.inside:
	case f.closing:
		f.closing, f.unsure = false, string(f.line) != "```"
	case !bytes.ContainsAny(f.line, "`~:$<\r"):
	case plainOpening.Match(f.line):
		f.inside = true
	default:
		f.unsure = upsetsFences.Match(f.line)
	}
	f.line = f.line[:0]
	return isCode
}
