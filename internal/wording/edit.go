package wording

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/registry"
)

const (
	// MaxOverrides bounds the texts that are overridden at once, and the edits of one change.
	MaxOverrides = 2000
	// MaxLineLength is the most characters in a title, the greeting or one suggestion.
	MaxLineLength = 200
	// MaxSuggestions is how many the widget is given at most.
	MaxSuggestions = 8
)

// Edit is a wish to change one text.
type Edit struct {
	Key Key `json:"key"`
	// Text is nil to reset it.
	Text *string `json:"text"`
	// Seen is the revision that the author saw, or 0.
	Seen int32 `json:"seen,omitzero"`
}

// Texts are edits as the API takes them. A nil text is a reset.
type Texts map[Key]*string

// Edits lists them in the order of their keys.
func (t Texts) Edits(seen int32) (edits []Edit) {
	for key, text := range t {
		edits = append(edits, Edit{key, text, seen})
	}
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(string(a.Key), string(b.Key)) })
	return edits
}

// Checked returns the edit in its normal form, in which the published text is a reset, or says what is wrong with it.
func (e Edit) Checked(m *registry.Manifest, s Set) (Edit, error) {
	published, exists := e.Key.Published(m)
	// A text that is gone can still have its override reset.
	_, wasChanged := s[e.Key]
	clearsLeftover := e.Text == nil && wasChanged
	if !exists && !clearsLeftover {
		return e, e.Key.Unknown()
	}
	if e.Text == nil {
		return e, nil
	}
	text := tidy(*e.Text)
	if e.Key == Suggestions {
		text = strings.Join(distinct(Lines(text)), "\n")
	}
	if !e.Key.IsOfPage() && text == tidy(published) {
		e.Text = nil
		return e, nil
	}
	e.Text = &text
	return e, e.Key.check(text)
}

// Unknown is the refusal of a key that names no text.
func (k Key) Unknown() error {
	return fault.New(fault.NotFound, "text_not_found", "The app has no text %q. Use instructions, greeting, suggestions, actions/NAME/title, actions/NAME/description, "+
		"assistants/NAME/instructions or assistants/NAME/guestInstructions, with a name that is published.", content.Cut(string(k), 200))
}

// tidy undoes what a form or an editor adds to a text.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// Lines returns the lines of a text that are not blank, and never nil.
func Lines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func distinct(lines []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(line string) bool {
		isRepeat := seen[line]
		seen[line] = true
		return isRepeat
	})
}

func (k Key) check(text string) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.Invalid, "wording_invalid", "%s: "+format, append([]any{k.Label()}, args...)...)
	}
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	isLong := func(line string) bool { return utf8.RuneCountInString(line) > MaxLineLength }
	hasShortLines := k.IsOneLine() || k == Suggestions
	switch lines := Lines(text); {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, isControl):
		return refuse("it holds a control character. Take that out.")
	case k == Greeting && text == "":
		return refuse("it is empty. Write one, or reset it to show the page's own.")
	case k.IsOneLine() && len(lines) > 1:
		return refuse("it is one line. Take the line break out.")
	case k == Suggestions && len(lines) > MaxSuggestions:
		return refuse("there are %d. Keep %d at most.", len(lines), MaxSuggestions)
	case hasShortLines && slices.ContainsFunc(lines, isLong):
		return refuse("a line holds %d characters at most. Shorten it.", MaxLineLength)
	}
	return nil
}
