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
	// maxGuesses bounds the work on one call, since each guess compares a name with all the declared ones.
	maxGuesses = 50
	// maxTypos is how far a name may be from a declared one to pass for it, in an object that welcomes other names.
	maxTypos = 2
)

// guess returns the schemas that an undeclared member of an object was probably meant for.
func (m *masker) guess(object *node, member member, schemas []*jsonschema.Schema) (meant []*jsonschema.Schema) {
	if m.guessesLeft == 0 {
		return nil
	}
	m.guessesLeft--
	declared := map[string]bool{}
	for _, s := range schemas {
		for name := range s.Properties {
			declared[name] = true
		}
	}
	missing := maps.Clone(declared)
	for _, given := range object.members {
		delete(missing, given.key)
	}
	welcomesOtherNames := slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return takesOtherNames(s, map[*jsonschema.Schema]bool{}) })
	mayBeWrapper := member.value.kind == objectNode && !welcomesOtherNames
	if mayBeWrapper {
		// The model may have wrapped the members in an object of its own making.
		meant = slices.Clone(schemas)
	}
	add := func(name string) {
		meant = append(meant, gather(schemas, func(s *jsonschema.Schema) []*jsonschema.Schema { return []*jsonschema.Schema{s.Properties[name]} })...)
	}
	if len(declared) == 0 {
		return meant
	}
	closest := nearest(member.key, slices.Sorted(maps.Keys(declared)))
	isTypo := editDistance(strings.ToLower(clip(member.key, 64)), []rune(strings.ToLower(closest))) <= maxTypos
	if isTypo {
		add(closest)
	}
	misspellsMissing := isTypo && missing[closest]
	if !misspellsMissing && !mayBeWrapper && !welcomesOtherNames && len(missing) > 0 {
		// It may be another word for a member that was left out.
		add(nearest(member.key, slices.Sorted(maps.Keys(missing))))
	}
	return meant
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
