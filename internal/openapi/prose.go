package openapi

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

// The most bytes of each kind of text. Every one is sent to the model in every turn that offers it.
const (
	maxTitleBytes    = 100
	maxActionProse   = 600
	maxArgumentProse = 300
)

const ellipsis = "…"

// markup is replaced in order. Only HTML's own tags count, so that <owner>/<repo> stays.
var markup = []struct {
	// marker is in any text that the pattern matches, and is far quicker to look for.
	marker      string
	pattern     *regexp.Regexp
	replacement string
}{
	{"```", regexp.MustCompile("(?s)```.*?(```|$)"), " "},
	{"<", regexp.MustCompile(`(?is)<!--.*?(-->|$)|<(script|style)\b.*?(</(script|style)>|$)`), " "},
	{"<", regexp.MustCompile(`(?i)</?(a|b|i|u|em|strong|code|tt|span|sup|sub|small|font)(\s[^<>]*)?>`), ""},
	{"<", regexp.MustCompile(`(?i)</?(p|br|hr|div|pre|ul|ol|li|dl|dt|dd|h[1-6]|table|thead|tbody|tr|td|th|img|blockquote|details|summary)(\s[^<>]*)?/?>`), " "},
	{"![", regexp.MustCompile(`!\[[^\[\]]*\]\([^()]*\)`), ""},
	{"](", regexp.MustCompile(`\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)`), "$1"},
	{">", regexp.MustCompile(`(?m)^[ \t]*>[ \t]*(\[![A-Z]+\])?`), ""},
	{"# ", regexp.MustCompile(`(?m)^[ \t]*#{1,6} `), ""},
	{"---", regexp.MustCompile(`(?m)^[ \t|:-]{3,}\r?$`), ""},
	{"**", regexp.MustCompile(`\*\*([^*\s][^*]*)\*\*`), "$1"},
	{"`", regexp.MustCompile("`"), ""},
}

type proseKey struct {
	text     tree
	maxBytes int
}

// plain returns a description as one line with no markup, of whole sentences where it has to be cut.
func (s *spec) plain(description tree, maxBytes int) string {
	key := proseKey{description, maxBytes}
	if text, known := s.prose[key]; known {
		return text
	}
	text := shorten(strings.ReplaceAll(description.Text(), "\r\n", "\n"), 10*maxBytes)
	for _, kind := range markup {
		if strings.Contains(text, kind.marker) {
			text = kind.pattern.ReplaceAllString(text, kind.replacement)
		}
	}
	text = strings.Join(strings.FieldsFunc(html.UnescapeString(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
	if len(text) > maxBytes {
		head := text[:maxBytes]
		if end := max(strings.LastIndex(head, ". ")+len("."), strings.LastIndex(head, "。")+len("。")); end > maxBytes/3 {
			text = head[:end]
		} else if end := strings.LastIndex(head, " "); end > maxBytes/2 {
			text = head[:end] + ellipsis
		} else {
			text = shorten(text, maxBytes)
		}
	}
	s.prose[key] = text
	return text
}

func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + ellipsis
}
