package registry

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Masked is shown in place of a sensitive value.
const Masked = "[masked]"

// Mask hides the arguments whose schema says "sensitive": true, at any depth, and returns the text
// of each hidden value too. Arguments that cannot be read are hidden whole. A nil entry hides nothing.
func (e *Entry) Mask(arguments []byte) (masked jsontext.Value, hidden []string) {
	if e == nil || !bytes.Contains(e.Parameters, []byte(`"sensitive":true`)) {
		return arguments, nil
	}
	schema, _ := readJSON(e.Parameters, 0)
	value, problems := readJSON(arguments, 0)
	if problems != nil || value.kind != objectNode {
		return appendString(nil, Masked), nil
	}
	m := masker{root: schema}
	m.mask(value, []*node{schema})
	return value.compact(), m.hidden
}

type masker struct {
	root   *node
	hidden []string
}

// mask errs towards hiding: a value is hidden if any schema that might apply to it is sensitive.
func (m *masker) mask(value *node, schemas []*node) {
	schemas = m.root.withAlternatives(schemas)
	if slices.ContainsFunc(schemas, func(s *node) bool { return s.get("sensitive") != nil && s.get("sensitive").kind == trueNode }) {
		m.collect(value)
		*value = node{kind: stringNode, text: Masked}
		return
	}
	for _, member := range value.members {
		var inner []*node
		for _, schema := range schemas {
			if declared := schema.at("properties", member.key); declared != nil {
				inner = append(inner, declared)
			} else {
				inner = append(append(inner, schema.get("additionalProperties")), schema.get("patternProperties").children()...)
			}
		}
		m.mask(member.value, inner)
	}
	for _, item := range value.items {
		var inner []*node
		for _, schema := range schemas {
			inner = append(append(inner, schema.get("items")), schema.get("prefixItems").children()...)
		}
		m.mask(item, inner)
	}
}

// withAlternatives returns the pending schemas, and every schema that they refer to or combine, each once.
// References are resolved within n.
func (n *node) withAlternatives(pending []*node) (all []*node) {
	for len(pending) > 0 {
		schema := pending[0]
		if pending = pending[1:]; schema == nil || slices.Contains(all, schema) {
			continue
		}
		all = append(all, schema)
		pending = append(pending, schema.get("then"), schema.get("else"))
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			pending = append(pending, schema.get(keyword).children()...)
		}
		if ref := schema.get("$ref"); ref != nil {
			pending = append(pending, n.at(slices.Collect(jsontext.Pointer(strings.TrimPrefix(ref.text, "#")).Tokens())...))
		}
	}
	return all
}

func (m *masker) collect(value *node) {
	if value.kind == stringNode || value.kind == numberNode {
		m.hidden = append(m.hidden, value.text)
	}
	for _, child := range value.children() {
		m.collect(child)
	}
}

// at returns the value under a path of keys, or nil.
func (n *node) at(keys ...string) *node {
	for _, key := range keys {
		if n = n.get(key); n == nil {
			break
		}
	}
	return n
}

// children returns the items of a list or the values of an object. A nil node has none.
func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	children := slices.Clone(n.items)
	for _, m := range n.members {
		children = append(children, m.value)
	}
	return children
}
