package inert

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/internal/address"
)

var (
	// loadingTag matches the start of an HTML element that fetches something, or can have a style that does.
	loadingTag = regexp.MustCompile(`(?i)<(img|image|picture|source|svg|video|audio|track|iframe|frame|object|embed|link|style|script|input|meta|base|form)([/>]|$)`)
	// openTag matches a tag that may go on to have attributes, since the word ends or has a slash before the tag does.
	openTag = regexp.MustCompile(`<([A-Za-z][\w-]*)(/[^>]|/?$|\f|\s)`)
	// autolink matches a URL of any scheme between angle brackets.
	autolink = regexp.MustCompile(`<[A-Za-z][\w+.-]+:[^>]*>?`)
	// destination matches what follows a link's text: an inline destination, or that of a reference's definition.
	destination = regexp.MustCompile(`\](?:\(\s*((?:[^\s()\]]|\([^\s()\]]*\))*)(\)|$)?|:\s*([^\s\]]*))`)
	// withinApp matches a relative URL that no renderer's escapes could turn into another host's.
	withinApp = regexp.MustCompile(`^/?(?:[\pL\pN#?_.~%=&+,-][\pL\pN#?_.~%=&+,/-]*)?$`)
	// afterLink matches the punctuation that may close a sentence or a span after a URL. It is too short to carry data if a renderer takes it in.
	afterLink = regexp.MustCompile("^[)>\\]\"'`.,;:!?*_~]{0,4}")

	entity    = regexp.MustCompile(`&(#?\w+;)`)
	dotInName = regexp.MustCompile(`([.@])([\pL\pN])`)
)

// rewrite makes one word inert.
func (f *Filter) rewrite(word string) string {
	if f.Allows != nil {
		word = autolink.ReplaceAllStringFunc(word, f.rewriteAutolink)
		word = f.rewriteURLs(destination.ReplaceAllStringFunc(word, f.rewriteDestination))
		word = openTag.ReplaceAllString(word, "< $1$2")
	}
	word = loadingTag.ReplaceAllString(word, "< $1$2")
	// An image becomes a link. Within a word the mark is kept, as it may be code or end a sentence.
	if strings.HasPrefix(word, "![") {
		word = word[1:]
	}
	return strings.ReplaceAll(word, "![", "! [")
}

func (f *Filter) rewriteAutolink(match string) string {
	if f.allowsWhole(strings.Trim(match, "<>")) {
		return match
	}
	return strings.ReplaceAll(match, "<", "< ")
}

// rewriteDestination puts a space after a link's text unless its destination is allowed. It is then no link.
func (f *Filter) rewriteDestination(match string) string {
	parts := destination.FindStringSubmatch(match)
	target := parts[1] + parts[3]
	staysInApp := withinApp.MatchString(target) && !looksLikeLink(target)
	if target != "" && (staysInApp || f.allowsWhole(target)) {
		return match
	}
	return "] " + match[1:]
}

// allowsWhole reports whether a text is one allowed address and nothing else.
func (f *Filter) allowsWhole(text string) bool {
	text = strings.TrimPrefix(text, "mailto:")
	links := address.Links(text)
	return len(links) == 1 && links[0].Start == 0 && links[0].End == len(text) && f.allows(text, links[0])
}

// allows refuses a URL that has an entity, since a renderer would decode it into another.
func (f *Filter) allows(word string, link address.Link) bool {
	return !entity.MatchString(word[link.Start:link.End]) && f.Allows(link.Address)
}

// rewriteURLs keeps the allowed URLs of a word, and defangs whatever else in it looks like one.
func (f *Filter) rewriteURLs(word string) string {
	var out strings.Builder
	at := 0
	for _, link := range address.Links(word) {
		if !f.allows(word, link) {
			link = link.BeforeProse(word)
		}
		if link.Start < at || !f.allows(word, link) {
			continue
		}
		before := word[at:link.Start]
		if glued, _ := utf8.DecodeLastRuneInString(before); strings.ContainsRune(`./@;\-`, glued) {
			// What comes before would make it part of another address.
			continue
		}
		out.WriteString(defang(before) + word[link.Start:link.End])
		rest := word[link.End:]
		if at = link.End; strings.HasPrefix(rest, "](http") {
			// The URL is the text of a link, whose destination is judged next.
			continue
		}
		var punctuation string
		if !strings.HasPrefix(rest, "](") {
			punctuation = afterLink.FindString(rest)
		}
		out.WriteString(punctuation)
		// Renderers read a bare URL up to the next white space or tag, so anything else must not touch it.
		if at += len(punctuation); at < len(word) && !strings.HasPrefix(word[at:], "<br") {
			out.WriteByte(' ')
		}
	}
	return out.String() + defang(word[at:])
}

// defang writes a URL as security reports do: https[:]//example[.]com. It can still be read, and nothing links it.
func defang(text string) string {
	if !looksLikeLink(text) {
		return text
	}
	text = entity.ReplaceAllString(text, "&amp;$1")
	text = dotInName.ReplaceAllString(text, "[$1]$2")
	return strings.NewReplacer(":/", "[:]/", `:\/`, "[:]/", ":&", "[:]&", "www.", "www[.]").Replace(text)
}

// looksLikeLink also reads the text as renderers do, which undo entities and backslashes before they look for URLs.
func looksLikeLink(text string) bool {
	plain := strings.ToLower(strings.ReplaceAll(html.UnescapeString(text), `\`, ""))
	return strings.Contains(plain, "://") || strings.Contains(plain, "www.") || len(address.Links(plain)) > 0
}
