package registry

import (
	stdjson "encoding/json" // Only for Number, the type in which the validator takes exact numbers.
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// compact returns the value as its author wrote it, without white space.
func (n *node) compact() jsontext.Value { return n.appendJSON(nil, false) }

// canonical returns the same text for equal values: its keys are sorted, and its numbers have no exponent.
func (n *node) canonical() jsontext.Value { return n.appendJSON(nil, true) }

func (n *node) appendJSON(out []byte, canonical bool) []byte {
	switch {
	case n.kind == objectNode:
		members := n.members
		if canonical {
			members = slices.Clone(members)
			slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
		}
		out = append(out, '{')
		for i, m := range members {
			if i > 0 {
				out = append(out, ',')
			}
			out = m.value.appendJSON(append(appendString(out, m.key), ':'), canonical)
		}
		return append(out, '}')
	case n.kind == listNode:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out, canonical)
		}
		return append(out, ']')
	case n.kind == stringNode:
		return appendString(out, n.text)
	case n.kind == numberNode && canonical:
		plain, _ := plainNumber(n.text)
		return append(out, plain...)
	default:
		return append(out, n.text...)
	}
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Fails only on bad UTF-8, which both readers refuse.
	return out
}

// native returns the value in the Go types that the validator takes.
func (n *node) native() any {
	switch n.kind {
	case objectNode:
		object := make(map[string]any, len(n.members))
		for _, m := range n.members {
			object[m.key] = m.value.native()
		}
		return object
	case listNode:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = item.native()
		}
		return list
	case stringNode:
		return n.text
	case numberNode:
		// The validator would expand an exponent of any size, so it is given the number written out.
		plain, _ := plainNumber(n.text)
		return stdjson.Number(plain)
	case nullNode:
		return nil
	default:
		return n.kind == trueNode
	}
}
