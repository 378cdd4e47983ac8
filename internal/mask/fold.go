package mask

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// spellings returns a value as it is, and as a card, a JSON document, an error message or a URL would write it.
func spellings(value string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, inError := unquote(string(store.Document(value))), unquote(strconv.Quote(value))
	// The validator puts a value in single quotes.
	inValidatorError := strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(inError)
	all := []string{
		value, store.Text(value), registry.Visible(value), inJSON, registry.Visible(inJSON), inError, inValidatorError,
		url.QueryEscape(value), url.PathEscape(value),
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// folded is a text in one letter case and one Unicode form, with no spaces or dashes. People, transcribers and
// models each choose those for themselves, as when they write a card's number in groups.
type folded struct {
	original string
	text     []byte
	// offsets holds, for each byte of text, where its character starts in the original.
	offsets []int32
}

func fold(original string) folded {
	f := folded{original: original, text: make([]byte, 0, len(original)), offsets: make([]int32, 0, len(original))}
	for offset, r := range original {
		if r < utf8.RuneSelf {
			f.add(r, offset)
		} else if parts := norm.NFKD.PropertiesString(original[offset:]).Decomposition(); parts != nil {
			for _, part := range string(parts) {
				f.add(part, offset)
			}
		} else {
			f.add(r, offset)
		}
	}
	return f
}

func (f *folded) add(r rune, offset int) {
	switch r = unicode.ToLower(unicode.ToUpper(r)); {
	case r == 'ß':
		f.text = append(f.text, "ss"...)
	case !unicode.IsSpace(r) && !unicode.Is(unicode.Pd, r):
		f.text = utf8.AppendRune(f.text, r)
	}
	for len(f.offsets) < len(f.text) {
		f.offsets = append(f.offsets, int32(offset))
	}
}

// source returns the part of the original that gave the bytes of text which have this length and end at the index last.
func (f *folded) source(last, length int) span {
	_, size := utf8.DecodeRuneInString(f.original[f.offsets[last]:])
	return span{int(f.offsets[last+1-length]), int(f.offsets[last]) + size}
}
