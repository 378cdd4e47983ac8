package registry

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// maxAliased bounds the values that aliases may add. Each costs as much to check as one that is written out.
const maxAliased = 1 << 20

// extent is how much a document, or a part of one, holds once its aliases are expanded.
type extent struct{ values, bytes int }

type yamlOptions struct {
	// maxBytes bounds the document's text once its aliases are expanded.
	maxBytes int
	// oddAsText reads a scalar that JSON cannot spell as text, where it would be refused.
	oddAsText bool
}

type yamlReader struct {
	yamlOptions
	// An alias shares its anchor's node and adds only its extent, so a bomb is never built.
	anchors map[*yaml.Node]anchor
	total   extent
	aliased int
}

type anchor struct {
	value  *node
	extent extent
}

// readYAML reads one YAML document as the JSON value that it stands for.
func readYAML(data []byte, options yamlOptions) (*node, Problems) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	root := &node{kind: nullNode, text: "nothing"}
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, Problems{syntaxProblem(data, err)}
		case document.Content[0].ShortTag() == "!!null":
			continue
		case root.kind != nullNode:
			return nil, Problems{problemAt("", document.Line, "a second YAML document starts here: keep only one")}
		}
		r := yamlReader{yamlOptions: options, anchors: map[*yaml.Node]anchor{}}
		var problems Problems
		if root, problems = r.value(document.Content[0]); problems != nil {
			return nil, problems
		}
	}
}

func (r *yamlReader) value(source *yaml.Node) (n *node, problems Problems) {
	before := r.total
	r.total = extent{before.values + 1, before.bytes + len(source.Value)}
	switch source.Kind {
	case yaml.AliasNode:
		n, problems = r.alias(source)
	case yaml.MappingNode:
		n, problems = r.mapping(source)
	case yaml.SequenceNode:
		n, problems = r.sequence(source)
	default:
		if n, problems = yamlScalar(source); problems != nil && r.oddAsText && strings.HasPrefix(source.ShortTag(), "!!") {
			n, problems = &node{kind: stringNode, text: source.Value, line: source.Line}, nil
		}
	}
	if source.Anchor != "" {
		r.anchors[source] = anchor{n, extent{r.total.values - before.values, r.total.bytes - before.bytes}}
	}
	return n, problems
}

func (r *yamlReader) alias(source *yaml.Node) (*node, Problems) {
	target, complete := r.anchors[source.Alias]
	if !complete {
		return nil, Problems{problemAt("", source.Line, "the alias *%s is inside its own anchor: use $ref for a recursive schema", source.Value)}
	}
	r.total = extent{r.total.values + target.extent.values, r.total.bytes + target.extent.bytes}
	r.aliased += target.extent.values
	if r.aliased > maxAliased || r.total.bytes > r.maxBytes {
		return nil, Problems{problemAt("", source.Line, "aliases expand to more than %d values or %d MiB: use fewer", maxAliased, r.maxBytes>>20)}
	}
	return target.value, nil
}

func (r *yamlReader) sequence(source *yaml.Node) (*node, Problems) {
	n := &node{kind: listNode, line: source.Line}
	for _, child := range source.Content {
		item, problems := r.value(child)
		if problems != nil {
			return nil, problems
		}
		n.items = append(n.items, item)
	}
	return n, nil
}

func (r *yamlReader) mapping(source *yaml.Node) (*node, Problems) {
	children, problems := r.sequence(source) // Keys and values, in turn.
	if problems != nil {
		return nil, problems
	}
	isMerge := func(i int) bool { return source.Content[i].ShortTag() == "!!merge" }
	taken := map[string]bool{} // A key that is written out wins over a merged one, wherever it stands.
	for i := 0; i < len(children.items); i += 2 {
		key := children.items[i]
		if key.kind == objectNode || key.kind == listNode {
			return nil, Problems{problemAt("", key.line, "a key must be text, not %s", key)}
		}
		if isMerge(i) && taken[key.text] {
			return nil, Problems{problemAt("", key.line, "<< is a duplicate key: write <<: [*first, *second]")}
		}
		taken[key.text] = true
	}
	n := &node{kind: objectNode, line: source.Line}
	for i := 0; i < len(children.items); i += 2 {
		key, value := children.items[i], children.items[i+1]
		if !isMerge(i) {
			n.members = append(n.members, member{key: key.text, line: key.line, value: value})
		} else if !merge(n, value, taken) {
			return nil, Problems{problemAt("", key.line, "<< takes a mapping, or a list of mappings")}
		}
	}
	return n, nil
}

// merge adds the members of a merge key's value that are not taken. Earlier sources win.
func merge(into, value *node, taken map[string]bool) (ok bool) {
	sources := []*node{value}
	if value.kind == listNode {
		sources = value.items
	}
	for _, source := range sources {
		if source.kind != objectNode {
			return false
		}
		for _, m := range source.members {
			if !taken[m.key] {
				into.members = append(into.members, m)
			}
		}
		// Marked afterwards, so that a source's own duplicates stay to be reported.
		for _, m := range source.members {
			taken[m.key] = true
		}
	}
	return true
}

func yamlScalar(source *yaml.Node) (*node, Problems) {
	n := &node{kind: stringNode, text: source.Value, line: source.Line}
	switch tag := source.ShortTag(); tag {
	case "!!str", "!!timestamp", "!!merge":
	case "!!null":
		n.kind, n.text = nullNode, "null"
	case "!!bool", "!!int", "!!float":
		// YAML's versions disagree on forms such as 010 and 1_000, so only JSON's are read.
		literal := jsontext.Value(strings.ToLower(source.Value))
		n.kind, n.text = literal.Kind(), string(literal)
		if !literal.IsValid() || n.kind != numberNode && n.kind != trueNode && n.kind != falseNode {
			return nil, Problems{problemAt("", n.line, "%s is ambiguous: write a plain decimal number, or quote it as text", source.Value)}
		}
	default:
		return nil, Problems{problemAt("", n.line, "the YAML tag %s is not supported: quote the value if it is text", tag)}
	}
	return n, nil
}
