package registry

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A model's first try at a call is often wrong, and is audited like any other. This file finds the sensitive values in such a try.

const (
	// maxComparisons bounds how many names are compared for one call. Past it, every undeclared member counts as sensitive.
	maxComparisons = 50_000
	// maxTypos is how far a name may be from a declared one to pass for it, in an object that welcomes other names.
	maxTypos = 2
)

// guess returns the schemas that an undeclared member of an object was probably meant for.
func (m *masker) guess(object *node, member member, schemas []*jsonschema.Schema) (meant []*jsonschema.Schema) {
	if !m.guesses {
		return nil
	}
	if m.comparisons > maxComparisons {
		return []*jsonschema.Schema{m.anyMarked}
	}
	declared := map[string][]*jsonschema.Schema{}
	for _, s := range schemas {
		for name, property := range s.Properties {
			declared[name] = append(declared[name], property)
		}
	}
	if m.comparisons += len(declared) + len(schemas); len(declared) == 0 {
		return nil
	}
	closest := nearest(member.key, slices.Sorted(maps.Keys(declared)))
	isTypo := editDistance(strings.ToLower(clip(member.key, 64)), []rune(strings.ToLower(closest))) <= maxTypos
	if isTypo {
		meant = declared[closest]
	}
	if slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return takesOtherNames(s, map[*jsonschema.Schema]bool{}) }) {
		return meant
	}
	if member.value.kind == objectNode {
		// The model may have wrapped the members in an object of its own making.
		meant = append(meant, schemas...)
	}
	m.comparisons += len(object.members)
	missing := declared
	for _, given := range object.members {
		delete(missing, given.key)
	}
	if misspellsMissing := isTypo && missing[closest] != nil; misspellsMissing || len(missing) == 0 || member.value.kind == objectNode {
		return meant
	}
	// It may be another word for a member that was left out.
	return append(meant, missing[nearest(member.key, slices.Sorted(maps.Keys(missing)))]...)
}

// hasWrongShape reports whether the schemas name types, and a value is none of them. Its parts cannot then be told apart.
func hasWrongShape(value *node, schemas []*jsonschema.Schema) bool {
	var types []string
	for _, s := range schemas {
		if s.Types != nil {
			types = append(types, s.Types.ToStrings()...)
		}
	}
	hasText := value.kind != nullNode && value.kind != trueNode && value.kind != falseNode
	return hasText && types != nil && !slices.ContainsFunc(types, func(name string) bool { return kindOfType[name] == value.kind })
}

// completeJSON returns the start of a broken document, up to its first fault, with whatever is open there closed.
func completeJSON(broken []byte) []byte {
	var out bytes.Buffer
	// The quote ends a string that was cut off. After anything else it is only the first fault.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(append(slices.Clip(broken), '"')), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil || encoder.WriteToken(token) != nil || encoder.StackDepth() == 0 {
			break
		}
	}
	for encoder.StackDepth() > 0 {
		closer := jsontext.EndArray
		if kind, tokens := encoder.StackIndex(encoder.StackDepth()); kind == objectNode && tokens%2 == 1 {
			closer = jsontext.Null
		} else if kind == objectNode {
			closer = jsontext.EndObject
		}
		if encoder.WriteToken(closer) != nil {
			return nil
		}
	}
	return out.Bytes()
}
