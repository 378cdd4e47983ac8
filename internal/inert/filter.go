// Package inert rewrites a model's Markdown, as it streams, so that no renderer can load or link what it should not.
//
// An image is loaded with no click, and a link's URL can carry whatever the model has read. Renderers disagree on how
// Markdown nests, so the package does not parse it. It breaks the few pieces of syntax that every image and link
// needs, wherever they stand, and leaves alone only a code block that every renderer must take for one.
package inert

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/internal/address"
)

// Filter rewrites one message. Its zero value removes images and leaves links alone.
type Filter struct {
	// Allows, if set, limits links to the addresses for which it is true.
	Allows func(address.Address) bool

	// word is the text since the last break. Its first released bytes have been returned already.
	word     []byte
	released int
	// isLink means that the word is known to hold a link, which then runs on to the next white space.
	isLink bool
	fence  fence
	out    bytes.Buffer
}

// WithoutImages removes the images of a whole message. One that a Filter has written comes back unchanged.
func WithoutImages(text string) string {
	if !strings.Contains(text, "![") && !strings.Contains(text, "<") {
		return text
	}
	return new(Filter).Text(text)
}

// Text rewrites a whole message.
func (f *Filter) Text(text string) string { return f.Write(text) + f.Close() }

// Write takes the next piece of the message, and returns what can be sent on. Plain words pass at once.
// From a sign that could belong to a link or an image, the rest of its word is held until the word ends.
func (f *Filter) Write(delta string) string {
	out := &f.out
	out.Reset()
	for _, r := range delta {
		if f.fence.advance(r) {
			out.WriteRune(r)
			continue
		}
		if f.endsWord(r) {
			out.WriteString(f.Close())
			out.WriteRune(r)
			continue
		}
		holding := f.released < len(f.word) || f.isSign(r)
		if f.word = utf8.AppendRune(f.word, r); !holding {
			f.released = len(f.word)
			out.WriteRune(r)
		}
	}
	// Most pieces pass unchanged, and then need no copy.
	if bytes.Equal(out.Bytes(), []byte(delta)) {
		return delta
	}
	return out.String()
}

// Close returns what is still held.
func (f *Filter) Close() string {
	var rest string
	if f.released < len(f.word) {
		// Only signs are rewritten, so the part that was released comes out the same.
		rest = f.rewrite(string(f.word))[f.released:]
	}
	f.word, f.released, f.isLink = f.word[:0], 0, false
	return rest
}

// isSign reports whether rewrite might change this character, or put something before it.
func (f *Filter) isSign(r rune) bool {
	switch r {
	case '<':
		return true
	case '!':
		return len(f.word) == 0
	case '[':
		return bytes.HasSuffix(f.word, []byte("!"))
	case '.', ':', '@', '&', ']':
		return f.Allows != nil
	default:
		return false
	}
}

func (f *Filter) endsWord(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '\r':
		// White space may stand between a link's text and its destination.
		held := bytes.TrimRight(f.word[max(0, len(f.word)-maxGap):], " \t\n\r")
		awaitsDestination := bytes.HasSuffix(held, []byte("](")) || bytes.HasSuffix(held, []byte("]:"))
		return f.Allows == nil || !awaitsDestination
	case '，', '。', '、', '！', '？', '；':
		// Chinese and Japanese have no spaces, and would otherwise be held for a whole paragraph.
		f.isLink = f.isLink || bytes.ContainsAny(f.word, "<]") || looksLikeLink(string(f.word))
		return !f.isLink
	default:
		return false
	}
}

// maxGap is how much white space is held while a destination is awaited. After more, the link is broken.
const maxGap = 16
