// Package address finds the places that a text could send something to: e-mail addresses, URLs, phone numbers and IBANs.
// It is pure.
package address

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind is a kind of address.
type Kind int

// The kinds of address.
const (
	Email Kind = iota + 1
	URL
	Phone
	IBAN
)

// Address is one address, in a form that is the same however it was written.
type Address struct {
	Kind Kind
	Key  string
	// Origin is a web URL's scheme, host and port, and Rest is what follows them.
	Origin, Rest string
}

// Find returns the addresses in a text. Name is that of the argument that holds the text, if there is one.
// It decides whether digits that could be any number are a phone number.
func Find(text, name string) (found []Address) {
	text = normalize(text)
	var prose strings.Builder
	for word := range strings.FieldsSeq(text) {
		at := 0
		for _, link := range Links(word) {
			found = append(found, link.widened(word))
			prose.WriteString(word[at:link.Start] + "\n")
			at = link.End
		}
		prose.WriteString(word[at:] + " ")
	}
	accounts, rest := findIBANs(prose.String())
	return slices.Concat(found, accounts, findPhones(rest, name))
}

// Same reports whether two addresses lead to the same place.
func (a Address) Same(b Address) bool {
	if a.Kind == Phone && b.Kind == Phone {
		return samePhone(a.Key, b.Key)
	}
	return a.Kind == b.Kind && a.Key == b.Key
}

// IsAllOf reports whether a value is the address and nothing else.
func (a Address) IsAllOf(value string) bool {
	// No way to write an address is many times as long as its key.
	if len(value) > 4*len(a.Key)+len("https://") {
		return false
	}
	value = strings.TrimSpace(normalize(value))
	switch a.Kind {
	case Phone:
		return digitRun.FindString(value) == value && samePhone(digitsOf(value), a.Key)
	case IBAN:
		return ibanSeparators.Replace(strings.ToLower(value)) == a.Key
	case Email:
		return strings.TrimPrefix(strings.ToLower(value), "mailto:") == a.Key
	default:
		return ParseURL(value).Key == a.Key
	}
}

// Text is a text that is searched for many addresses.
type Text struct {
	words, lowerWords []string
	lower             string
	numbers           func() []string
	compact           func() string
}

// NewText prepares a text for Has.
func NewText(text string) Text {
	text = normalize(text)
	lower := strings.ToLower(text)
	return Text{
		words: strings.Fields(text), lowerWords: strings.Fields(lower), lower: lower,
		compact: sync.OnceValue(func() string { return ibanSeparators.Replace(lower) }),
		numbers: sync.OnceValue(func() (numbers []string) {
			for _, run := range digitRun.FindAllString(text, -1) {
				for candidate := range startsOf(run) {
					numbers = append(numbers, digitsOf(candidate))
				}
			}
			return numbers
		}),
	}
}

// Has reports whether an address stands in the text, whole.
func (t Text) Has(a Address) bool {
	switch a.Kind {
	case Phone:
		return slices.ContainsFunc(t.numbers(), func(number string) bool { return samePhone(number, a.Key) })
	case IBAN:
		return strings.Contains(t.compact(), a.Key)
	}
	// Finding links is slow, so only the words that could hold this one are searched.
	needle := strings.ToLower(a.Key)
	if !strings.Contains(t.lower, needle) {
		return false
	}
	for i, word := range t.words {
		isSame := func(link Link) bool {
			return a.Same(link.Address) || a.Same(link.widened(word)) || a.Same(link.BeforeProse(word).Address)
		}
		if strings.Contains(t.lowerWords[i], needle) && slices.ContainsFunc(Links(word), isSame) {
			return true
		}
	}
	return false
}

// normalize undoes what could hide an address from this package but not from whatever delivers to it:
// full-width letters and signs, and characters that have no width at all.
func normalize(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}
