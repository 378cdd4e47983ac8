package registry

import (
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The compiler knows schemas by URL. Nothing is ever fetched from these.
const (
	schemaBase    = "sayso://action/"
	parametersURL = schemaBase + "parameters"
	closedURL     = schemaBase + "closed"
)

// schema is an action's parameters, compiled.
type schema struct {
	compiler *jsonschema.Compiler
	declared *jsonschema.Schema
	// names are the top-level parameters, in the order in which a card lists them.
	names []string
}

// objectSchema fills in what providers expect of every tool's schema: its type and its properties.
func objectSchema(n *node) *node {
	if n == nil || n.kind == nullNode {
		n = &node{kind: objectNode}
	}
	if n.kind != objectNode {
		return n
	}
	filled := *n // This is a copy, because a YAML alias may share n.
	filled.members = slices.Clone(n.members)
	// Someone may write the parameters as a plain map, with no "properties". That gets no type, so that compileSchema refuses it.
	describesObject := len(n.members) == 0 || slices.ContainsFunc(n.members, func(m member) bool {
		return slices.Contains([]string{"properties", "patternProperties", "additionalProperties", "$ref", "allOf", "anyOf", "oneOf"}, m.key)
	})
	if n.get("type") == nil && describesObject {
		filled.members = slices.Insert(filled.members, 0, member{key: "type", value: &node{kind: stringNode, text: "object"}})
	}
	if n.get("properties") == nil {
		filled.members = append(filled.members, member{key: "properties", value: &node{kind: objectNode}})
	}
	return &filled
}

// compileSchema checks and compiles the result of objectSchema. Problems have paths within it.
func compileSchema(n *node) (*schema, Problems) {
	switch typ := n.get("type"); {
	case typ == nil:
		return nil, Problems{problemAt("", n.line, `must be the JSON Schema of an object: {"type": "object", "properties": {...}}`)}
	case typ.text != "object":
		return nil, Problems{problemAt("type", typ.line, `must be "object", not %s`, typ)}
	}
	s := &schema{compiler: jsonschema.NewCompiler()}
	s.compiler.DefaultDraft(jsonschema.Draft2020)
	s.compiler.UseLoader(nil) // The default loader would read local files.
	s.compiler.AssertFormat()
	s.compiler.UseRegexpEngine(newPatternEngine())
	var err error
	if s.declared, err = s.add(parametersURL, n.native()); err != nil {
		return nil, explainSchema(n, err)
	}
	names := map[string]bool{}
	collectNames(s.declared, names, map[*jsonschema.Schema]bool{})
	for _, m := range n.get("properties").members {
		if names[m.key] {
			s.names = append(s.names, m.key)
			delete(names, m.key)
		}
	}
	s.names = append(s.names, slices.Sorted(maps.Keys(names))...)
	return s, nil
}

func (s *schema) add(url string, document any) (*jsonschema.Schema, error) {
	if err := s.compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	return s.compiler.Compile(url)
}

// closed returns the schema with undeclared top-level arguments refused. An argument is declared
// when a part of the schema that the call satisfies mentions it, so one that belongs to
// another branch of a oneOf cannot slip through unchecked.
func (s *schema) closed() (*jsonschema.Schema, error) {
	required := map[string]any{}
	for _, name := range s.declared.Required {
		required[name] = true
	}
	return s.add(closedURL, map[string]any{"$ref": parametersURL, "properties": required, "unevaluatedProperties": false})
}

// collectNames gathers the properties of s and of each subschema that applies to the same object.
func collectNames(s *jsonschema.Schema, names map[string]bool, seen map[*jsonschema.Schema]bool) {
	if s == nil || seen[s] {
		return
	}
	seen[s] = true
	for _, name := range slices.AppendSeq(slices.Clone(s.Required), maps.Keys(s.Properties)) {
		names[name] = true
	}
	for _, part := range partsOf(s) {
		collectNames(part, names, seen)
	}
}

// takesOtherNames reports whether s or one of its parts admits arguments that it does not name.
func takesOtherNames(s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	takesAdditional := s.AdditionalProperties != nil && s.AdditionalProperties != false
	takesUnevaluated := s.UnevaluatedProperties != nil && !isFalseSchema(s.UnevaluatedProperties)
	return takesAdditional || takesUnevaluated || len(s.PatternProperties) > 0 ||
		slices.ContainsFunc(partsOf(s), func(part *jsonschema.Schema) bool { return takesOtherNames(part, seen) })
}

func isFalseSchema(s *jsonschema.Schema) bool { return s.Bool != nil && !*s.Bool }

// partsOf returns the subschemas that apply to the same value as s. Some are nil.
func partsOf(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.If, s.Then, s.Else})
	return slices.AppendSeq(parts, maps.Values(s.DependentSchemas))
}

// hint suggests the parameter that was meant by a name that is not one.
func (s *schema) hint(name string) string {
	if len(s.names) == 0 {
		return "the action declares none"
	}
	return fmt.Sprintf("the nearest is %q", nearest(name, s.names))
}
