// Package origin works out where the addresses and identifiers in a call's arguments came from:
// the person, the app, text that the assistant has read, or nowhere. It is pure.
package origin

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/sayso-dev/sayso/internal/address"
	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/risk"
)

// maxLookups bounds the work of one reply. An address beyond it counts as coming from nowhere, and an identifier is not pointed out.
const maxLookups = 1000

// Source is one text that the model was sent.
type Source struct {
	// Text is prose, or JSON if IsJSON is set. JSON may be cut short.
	Text   string
	IsJSON bool
	Trust  Trust
	// From and Title say what the text is, for a card: for a result, Title is that of its action.
	From  content.Source
	Title string
	// Echoes are the arguments of the call whose result this is. A result vouches for nothing that the model put into it.
	Echoes string
}

// Trust is how far a source makes an address in it given.
type Trust int

// The degrees of trust.
const (
	// Read gives no address. It only shows where one came from.
	Read Trust = iota
	// WholeValues gives an address that is the whole value of a field, and not one inside longer text, which anyone may have written.
	WholeValues
	// Given gives every address: the text is the speaker's own, or the app's.
	Given
	// Repeated is something that the assistant said earlier. It shows only that an identifier is not new.
	Repeated
)

// Tracer traces values to the sources of one model request. It reads them only once it has something to look for.
type Tracer struct {
	// Sources returns them, the latest first.
	Sources func() []Source
	// InManifest reports whether the app's manifest names an address, and IsAppOrigin whether a web origin is the app's.
	InManifest  func(address.Address) bool
	IsAppOrigin func(string) bool

	sources []*source
	traced  map[address.Address]trace
	// identifiers counts those that have been looked for.
	identifiers int
}

type source struct {
	Source
	// values are the strings and numbers of the JSON, or else the whole text.
	values      func() []string
	all, echoes func() address.Text
	bare        func() string
}

type trace struct {
	given bool
	// readIn is where an address that is not given was read, or nil.
	readIn *source
}

// Arguments returns the origin of each argument that holds an address which is not given, or an identifier which is found nowhere.
// Known is text of the app's own in which an identifier may stand, such as the action's parameters.
func (t *Tracer) Arguments(arguments, known string) (origins []risk.Origin) {
	worst := map[string]risk.Origin{}
	for v := range valuesOf(arguments) {
		found := worst[v.argument]
		if found.IsAddress {
			continue
		}
		addresses := address.Find(v.text, v.name)
		if i := slices.IndexFunc(addresses, func(a address.Address) bool { return !t.trace(a).given }); i >= 0 {
			found = risk.Origin{Argument: v.argument, IsAddress: true}
			if read := t.trace(addresses[i]).readIn; read != nil {
				found.From, found.Title = string(read.From), read.Title
			}
			worst[v.argument] = found
		} else if len(addresses) == 0 && found.Argument == "" && v.isIdentifier() && !t.knows(v.text, known) {
			worst[v.argument] = risk.Origin{Argument: v.argument}
		}
	}
	return slices.SortedFunc(maps.Values(worst), func(a, b risk.Origin) int { return cmp.Compare(a.Argument, b.Argument) })
}

// MayLink reports whether an address is given or was read whole. Either way the model has put nothing of its own into it.
func (t *Tracer) MayLink(a address.Address) bool {
	found := t.trace(a)
	return found.given || found.readIn != nil
}

func (t *Tracer) trace(a address.Address) trace {
	found, known := t.traced[a]
	if known || len(t.traced) >= maxLookups {
		return found
	}
	if t.traced == nil {
		t.traced = map[address.Address]trace{}
	}
	// The entry is made first, so that addresses nested in a URL count towards the bound.
	t.traced[a] = found
	t.traced[a] = t.search(a)
	return t.traced[a]
}

func (t *Tracer) search(a address.Address) (found trace) {
	if t.isWithinApp(a) || t.InManifest(a) {
		return trace{given: true}
	}
	for _, s := range t.load() {
		if s.Trust == Repeated || !s.all().Has(a) || s.echoes().Has(a) {
			continue
		}
		isWholeValue := s.Trust == WholeValues && slices.ContainsFunc(s.values(), a.IsAllOf)
		if s.Trust == Given || isWholeValue {
			return trace{given: true}
		}
		// The oldest source is where the address first came in.
		found.readIn = s
	}
	return found
}

// isWithinApp reports whether a URL leads to the app itself, and holds no other address that it might be made to redirect to.
func (t *Tracer) isWithinApp(a address.Address) bool {
	if a.Kind != address.URL || !t.IsAppOrigin(a.Origin) {
		return false
	}
	_, query, _ := strings.Cut(a.Rest, "?")
	query, err := url.QueryUnescape(strings.NewReplacer("&", " ", "=", " ").Replace(query))
	return err == nil && !slices.ContainsFunc(address.Find(query, ""), func(inner address.Address) bool { return !t.trace(inner).given })
}

// knows reports whether an identifier stands anywhere. People and transcribers write "A 17" for "A-17", so signs and case do not count.
func (t *Tracer) knows(identifier, known string) bool {
	if t.identifiers++; t.identifiers > maxLookups {
		return true
	}
	sources := t.load()
	if slices.ContainsFunc(sources, func(s *source) bool { return strings.Contains(s.Text, identifier) }) {
		return true
	}
	bare := bareOf(identifier)
	return strings.Contains(bareOf(known), bare) || slices.ContainsFunc(sources, func(s *source) bool { return strings.Contains(s.bare(), bare) })
}

func bareOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func (t *Tracer) load() []*source {
	if t.Sources == nil {
		return t.sources
	}
	for _, s := range t.Sources() {
		values := sync.OnceValue(func() []string {
			if s.IsJSON {
				return StringsOf(s.Text)
			}
			return []string{s.Text}
		})
		t.sources = append(t.sources, &source{
			Source: s, values: values,
			all:    sync.OnceValue(func() address.Text { return address.NewText(strings.Join(values(), "\n")) }),
			echoes: sync.OnceValue(func() address.Text { return address.NewText(strings.Join(StringsOf(s.Echoes), "\n")) }),
			bare:   sync.OnceValue(func() string { return bareOf(s.Text) }),
		})
	}
	t.Sources = nil
	return t.sources
}
