package registry

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// pair is one parameter of a query or a form. Its value is escaped already, but its name is not.
type pair struct{ name, value string }

// escape leaves only letters, digits and -._~ as they are, which is safe in every part of a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// word writes a value that a style cannot take apart any further: a string without quotes, and any other value as JSON.
func word(value *node) string {
	if value.kind == stringNode {
		return value.text
	}
	return string(value.compact())
}

// words takes the argument apart into a list's items, an object's keys and values by turns, or just itself.
func (a placed) words() (words []string) {
	if a.value.kind != listNode && a.value.kind != objectNode {
		return []string{word(a.value)}
	}
	for _, item := range a.value.items {
		words = append(words, word(item))
	}
	for _, m := range a.value.members {
		words = append(words, m.key, word(m.value))
	}
	return words
}

// escaped returns the words, each escaped, so that a delimiter inside a word differs from one between words.
func (a placed) escaped(escape func(string) string) []string {
	words := a.words()
	for i, word := range words {
		words[i] = escape(word)
	}
	return words
}

// inPath writes the argument in the simple, label or matrix style.
func (a placed) inPath() string {
	words, isObject := a.escaped(escape), a.value.kind == objectNode
	if isObject && *a.Explode {
		var joined []string
		for keyAndValue := range slices.Chunk(words, 2) {
			joined = append(joined, strings.Join(keyAndValue, "="))
		}
		words = joined
	}
	prefix := map[string]string{"label": ".", "matrix": ";" + escape(a.As) + "="}[a.Style]
	if a.Style == "matrix" && isObject && *a.Explode {
		prefix = ";"
	}
	if *a.Explode && prefix != "" {
		return prefix + strings.Join(words, prefix)
	}
	return prefix + strings.Join(words, ",")
}

var delimiters = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}

// pairs writes the argument in a style of queries and forms. Null is left out.
func (a placed) pairs(escape func(string) string) (pairs []pair) {
	switch {
	case a.value.kind == nullNode:
		return nil
	case a.Style == "json":
		return []pair{{a.As, escape(string(a.value.compact()))}}
	case a.Style == "deepObject":
		return bracketed(a.As, a.value, escape)
	case *a.Explode && a.value.kind == objectNode:
		for _, m := range a.value.members {
			if m.value.kind == objectNode {
				pairs = append(pairs, bracketed(m.key, m.value, escape)...)
			} else {
				pairs = append(pairs, placed{Placement{As: m.key, Explode: a.Explode}, m.value}.pairs(escape)...)
			}
		}
		return pairs
	case *a.Explode:
		for _, word := range a.escaped(escape) {
			pairs = append(pairs, pair{a.As, word})
		}
		return pairs
	}
	delimiter := ","
	if other, found := delimiters[a.Style]; found {
		delimiter = escape(other)
	}
	if words := a.escaped(escape); words != nil {
		return []pair{{a.As, strings.Join(words, delimiter)}}
	}
	return nil
}

// bracketed writes name[key][0]=value, to any depth.
func bracketed(name string, value *node, escape func(string) string) (pairs []pair) {
	for i, item := range value.items {
		pairs = append(pairs, bracketed(name+"["+strconv.Itoa(i)+"]", item, escape)...)
	}
	for _, m := range value.members {
		pairs = append(pairs, bracketed(name+"["+m.key+"]", m.value, escape)...)
	}
	if value.kind != listNode && value.kind != objectNode && value.kind != nullNode {
		return []pair{{name, escape(word(value))}}
	}
	return pairs
}
