package registry

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a JSON value that keeps what decoding into Go values loses: the order of keys,
// the digits of numbers, and the line of each part.
type node struct {
	kind    jsontext.Kind
	text    string   // of a string, or the literal of any other scalar
	items   []*node  // of a list
	members []member // of an object
	line    int      // 0 when unknown
}

type member struct {
	key   string
	line  int
	value *node
}

const (
	objectNode jsontext.Kind = '{'
	listNode   jsontext.Kind = '['
	stringNode jsontext.Kind = '"'
	numberNode jsontext.Kind = '0'
	trueNode   jsontext.Kind = 't'
	falseNode  jsontext.Kind = 'f'
	nullNode   jsontext.Kind = 'n'
)

// get returns the value of a key, or nil.
func (n *node) get(key string) *node {
	for _, m := range n.members {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

// follow returns the path and the line that the steps of a JSON Pointer lead to.
func (n *node) follow(steps []string) (path string, line int) {
	for _, step := range steps {
		next := n.get(step)
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(n.items) {
			next, step = n.items[index], "["+step+"]"
		}
		if next == nil {
			break
		}
		n, path = next, joinPath(path, step)
	}
	return path, n.line
}

// String names the value in a message.
func (n *node) String() string {
	switch n.kind {
	case objectNode:
		return "an object"
	case listNode:
		return "a list"
	case stringNode:
		return strconv.Quote(clip(n.text, 60))
	default:
		return clip(n.text, 60)
	}
}

// checkDepth refuses more than limit levels of nesting. Call it before any other walk of outside input.
func (n *node) checkDepth(limit int) Problems {
	if deep := n.nestedAt(limit); deep != nil {
		return Problems{problemAt("", deep.line, "values are nested more than %d levels deep: flatten them", limit)}
	}
	return nil
}

// nestedAt returns an object or a list that lies inside that many others, or nil.
func (n *node) nestedAt(levels int) *node {
	isContainer := n.kind == objectNode || n.kind == listNode
	if levels == 0 && isContainer {
		return n
	}
	for _, item := range n.items {
		if deep := item.nestedAt(levels - 1); deep != nil {
			return deep
		}
	}
	for _, m := range n.members {
		if deep := m.value.nestedAt(levels - 1); deep != nil {
			return deep
		}
	}
	return nil
}

// faults finds what no document may hold: repeated keys, and numbers too long to write out.
func (n *node) faults() (found Problems) {
	if n.kind == numberNode {
		if _, ok := plainNumber(n.text); !ok {
			return Problems{problemAt("", n.line, "%s has more than %d digits when written out: use a shorter number", n, maxDigits)}
		}
	}
	for i, item := range n.items {
		if len(found) > maxProblems {
			return found
		}
		if inside := item.faults(); inside != nil {
			found = append(found, inside.under(fmt.Sprintf("[%d]", i))...)
		}
	}
	seen := make(map[string]bool, len(n.members))
	for _, m := range n.members {
		if len(found) > maxProblems {
			return found
		}
		if seen[m.key] {
			found = append(found, problemAt(m.key, m.line, "is a duplicate key: keep one"))
		}
		seen[m.key] = true
		if inside := m.value.faults(); inside != nil {
			found = append(found, inside.under(m.key)...)
		}
	}
	return found
}
