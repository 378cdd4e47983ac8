package configfile

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/sayso-dev/sayso/registry"
)

// maxAliased bounds the values that aliases may add. Each costs as much to check as one that is written out.
const maxAliased = 1 << 20

// extent is how much a document, or a part of one, holds once its aliases are expanded.
type extent struct{ values, bytes int }

type yamlOptions struct {
	// maxBytes bounds the document's text once its aliases are expanded.
	maxBytes int
	// ambiguousAsText reads a scalar that JSON cannot spell as text. Otherwise it is refused.
	ambiguousAsText bool
}

type yamlReader struct {
	yamlOptions
	// An alias shares its anchor's value and only adds to the total, so a small file that would expand
	// to a huge one is refused without being built.
	anchors map[*yaml.Node]anchor
	total   extent
	aliased int
}

type anchor struct {
	value  registry.Tree
	extent extent
}

// readYAML reads one YAML document as the JSON value that it stands for.
func readYAML(data []byte, options yamlOptions) (registry.Tree, error) {
	if err := checkYAMLSize(data); err != nil {
		return registry.Tree{}, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	// Messages name a value by its literal, so an empty file is called "nothing".
	root := registry.NewScalar(jsontext.KindNull, "nothing", 0)
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return registry.Tree{}, registry.Problems{syntaxProblem(data, err)}
		case document.Content[0].ShortTag() == "!!null":
			continue
		case root.Kind() != jsontext.KindNull:
			return refuse(document.Line, "a second YAML document starts here: keep only one")
		}
		r := yamlReader{yamlOptions: options, anchors: map[*yaml.Node]anchor{}}
		if root, err = r.value(document.Content[0]); err != nil {
			return registry.Tree{}, err
		}
	}
}

func (r *yamlReader) value(source *yaml.Node) (value registry.Tree, err error) {
	before := r.total
	r.total = extent{before.values + 1, before.bytes + len(source.Value)}
	switch source.Kind {
	case yaml.AliasNode:
		value, err = r.alias(source)
	case yaml.MappingNode:
		value, err = r.mapping(source)
	case yaml.SequenceNode:
		var items []registry.Tree
		items, err = r.children(source)
		value = registry.NewList(items, source.Line)
	default:
		value, err = yamlScalar(source)
		if err != nil && r.ambiguousAsText && strings.HasPrefix(source.ShortTag(), "!!") {
			value, err = registry.NewScalar(jsontext.KindString, source.Value, source.Line), nil
		}
	}
	if source.Anchor != "" {
		r.anchors[source] = anchor{value, extent{r.total.values - before.values, r.total.bytes - before.bytes}}
	}
	return value, err
}

func (r *yamlReader) alias(source *yaml.Node) (registry.Tree, error) {
	target, complete := r.anchors[source.Alias]
	if !complete {
		return refuse(source.Line, "the alias *%s is inside its own anchor: use $ref for a recursive schema", source.Value)
	}
	r.total = extent{r.total.values + target.extent.values, r.total.bytes + target.extent.bytes}
	r.aliased += target.extent.values
	if r.aliased > maxAliased || r.total.bytes > r.maxBytes {
		return refuse(source.Line, "aliases expand to more than %d values or %d MiB: use fewer", maxAliased, r.maxBytes>>20)
	}
	return target.value, nil
}

// children returns the items of a sequence, or the keys and values of a mapping by turns.
func (r *yamlReader) children(source *yaml.Node) (children []registry.Tree, err error) {
	children = make([]registry.Tree, len(source.Content))
	for i, child := range source.Content {
		if children[i], err = r.value(child); err != nil {
			return nil, err
		}
		// This frees the library's nodes as ours are made. An alias uses the value in anchors.
		child.Content = nil
	}
	return children, nil
}

func (r *yamlReader) mapping(source *yaml.Node) (registry.Tree, error) {
	children, err := r.children(source)
	if err != nil {
		return registry.Tree{}, err
	}
	isMerge := func(i int) bool { return source.Content[i].ShortTag() == "!!merge" }
	// A key that is written out wins over a merged one wherever it stands, so collect those first.
	taken := map[string]bool{}
	for i := 0; i < len(children); i += 2 {
		switch key := children[i]; {
		case key.Kind() == jsontext.KindBeginObject:
			return refuse(key.Line(), "a key must be text, not an object")
		case key.Kind() == jsontext.KindBeginArray:
			return refuse(key.Line(), "a key must be text, not a list")
		case isMerge(i) && taken[keyText(key)]:
			return refuse(key.Line(), "<< is a duplicate key: write <<: [*first, *second]")
		default:
			taken[keyText(key)] = true
		}
	}
	members := make([]registry.Member, 0, len(children)/2)
	for i := 0; i < len(children); i += 2 {
		key, value := children[i], children[i+1]
		if !isMerge(i) {
			members = append(members, registry.Member{Key: keyText(key), Line: key.Line(), Value: value})
			continue
		}
		merged, ok := mergedMembers(value, taken)
		if !ok {
			return refuse(key.Line(), "<< takes a mapping, or a list of mappings")
		}
		members = append(members, merged...)
	}
	return registry.NewObject(members, source.Line), nil
}

func keyText(key registry.Tree) string {
	if key.Kind() == jsontext.KindNull {
		return "null"
	}
	return key.Text()
}

// mergedMembers returns the members of a merge key's value whose keys are not taken yet, and marks them
// as taken. Where the value is a list of mappings, an earlier one wins.
func mergedMembers(value registry.Tree, taken map[string]bool) (merged []registry.Member, ok bool) {
	sources := []registry.Tree{value}
	if value.Kind() == jsontext.KindBeginArray {
		sources = value.Items()
	}
	for _, source := range sources {
		if source.Kind() != jsontext.KindBeginObject {
			return nil, false
		}
		members := source.MemberList()
		for _, m := range members {
			if !taken[m.Key] {
				merged = append(merged, m)
			}
		}
		// The keys are marked afterwards, so that a source's own duplicates are kept and reported later.
		for _, m := range members {
			taken[m.Key] = true
		}
	}
	return merged, true
}

func yamlScalar(source *yaml.Node) (registry.Tree, error) {
	switch tag := source.ShortTag(); tag {
	case "!!str", "!!timestamp", "!!merge":
		return registry.NewScalar(jsontext.KindString, source.Value, source.Line), nil
	case "!!null":
		return registry.NewScalar(jsontext.KindNull, "null", source.Line), nil
	case "!!bool", "!!int", "!!float":
		// YAML's versions disagree on forms such as 010 and 1_000, so only JSON's forms are read.
		literal := jsontext.Value(strings.ToLower(source.Value))
		kind := literal.Kind()
		isNumberOrBoolean := kind == jsontext.KindNumber || kind == jsontext.KindTrue || kind == jsontext.KindFalse
		if !literal.IsValid() || !isNumberOrBoolean {
			return refuse(source.Line, "%s is ambiguous: write a plain decimal number, or quote it as text", source.Value)
		}
		return registry.NewScalar(kind, string(literal), source.Line), nil
	default:
		return refuse(source.Line, "the YAML tag %s is not supported: quote the value if it is text", tag)
	}
}
