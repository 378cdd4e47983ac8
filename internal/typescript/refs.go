package typescript

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// writer writes the types of one action. Each $ref becomes an alias, so that types may recurse
// and a shared definition is written once.
type writer struct {
	root   jsontext.Value
	prefix string
	refs   []string          // in the order of their first use
	names  map[string]string // of each $ref's alias
	// children are the members or items of each value that a $ref has passed through.
	children map[jsontext.Pointer]schema
}

func (w *writer) refType(s schema, at place) string {
	ref := read[string](s["$ref"])
	// TypeScript lets an alias name itself only inside an object or an array.
	namesItself := at.alias != "" && w.leadsTo(s, at.alias, map[string]bool{})
	if w.resolve(ref) == nil || namesItself {
		return unknown
	}
	if w.names[ref] == "" {
		w.refs = append(w.refs, ref)
		w.names[ref] = w.prefix + strconv.Itoa(len(w.refs))
	}
	return w.names[ref]
}

func (w *writer) writeAliases(out *strings.Builder) {
	for i := 0; i < len(w.refs); i++ { // The list grows meanwhile.
		ref := w.refs[i]
		fmt.Fprintf(out, "\ntype %s = %s;\n", w.names[ref], w.typeOf(w.resolve(ref), place{alias: ref}))
	}
}

// leadsTo reports whether a schema reaches the target $ref without entering an object or an array.
func (w *writer) leadsTo(s schema, target string, seen map[string]bool) bool {
	ref := read[string](s["$ref"])
	parts := slices.Concat(s.list("allOf"), s.list("anyOf"), s.list("oneOf"))
	if !seen[ref] {
		seen[ref] = true
		parts = append(parts, w.resolve(ref))
	}
	return ref == target || slices.ContainsFunc(parts, func(part jsontext.Value) bool { return w.leadsTo(read[schema](part), target, seen) })
}

// resolve follows a JSON Pointer within the action's schema, and gives nil for any other $ref.
func (w *writer) resolve(ref string) jsontext.Value {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil || !jsontext.Pointer(pointer).IsValid() {
		return nil
	}
	if w.children == nil {
		w.children = map[jsontext.Pointer]schema{}
	}
	value, passed := w.root, jsontext.Pointer("")
	for step := range jsontext.Pointer(pointer).Tokens() {
		if _, known := w.children[passed]; !known {
			w.children[passed] = childrenOf(value)
		}
		value, passed = w.children[passed][step], passed.AppendToken(step)
	}
	return value
}

func childrenOf(value jsontext.Value) schema {
	if value.Kind() != '[' {
		return read[schema](value)
	}
	items := schema{}
	for i, item := range read[[]jsontext.Value](value) {
		items[strconv.Itoa(i)] = item
	}
	return items
}
