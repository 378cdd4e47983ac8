package registry

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/jsoncount"
)

// Tree is a JSON value that knows the order of its keys, the digits of its numbers and its line.
// The zero Tree is a value that is absent. Trees are equal when they are the same part of one file.
type Tree struct{ n *node }

// MaxFileParts bounds the keys and values of a file. Each takes about a hundred bytes of memory, however short its text.
const MaxFileParts = 3_000_000

// MostParts is how many keys and values a file of this size may have. Real files spend a dozen bytes or more on each.
func MostParts(bytes int) int { return min(MaxFileParts, 250_000+bytes/6) }

// ReadJSON reads exactly one JSON value. The error is Problems.
func ReadJSON(data []byte) (Tree, error) { return readTree(jsonReader{data: data, line: 1}) }

// ReadManifestJSON is ReadJSON in much less memory, for a tree that only ParseTree is to look at.
func ReadManifestJSON(data []byte) (Tree, error) {
	return readTree(jsonReader{data: data, line: 1, foldsActions: true})
}

func readTree(r jsonReader) (Tree, error) {
	if most := MostParts(len(r.data)); jsoncount.Exceeds(r.data, most) {
		return Tree{}, Problems{problemAt("", 0, "the file has more than %d keys and values, the most for its size: share repeated parts with $ref, or leave some out", most)}
	}
	root, problems := r.read()
	if problems != nil {
		return Tree{}, problems
	}
	return Tree{root}, nil
}

// NewScalar returns a string with this text, or a number, a boolean or null with this literal.
// It is for the readers of other formats than JSON, as NewList and NewObject are.
func NewScalar(kind jsontext.Kind, text string, line int) Tree {
	return Tree{&node{kind: kind, text: text, line: line}}
}

// NewList returns a list of the items.
func NewList(items []Tree, line int) Tree {
	list := &node{kind: listNode, line: line, items: make([]*node, len(items))}
	for i, item := range items {
		list.items[i] = item.n
	}
	return Tree{list}
}

// Member is one key of an object, the line of that key, and its value.
type Member struct {
	Key   string
	Line  int
	Value Tree
}

// NewObject returns an object of the members, in their order. A key may repeat, which Check reports.
func NewObject(members []Member, line int) Tree {
	object := &node{kind: objectNode, line: line, members: make([]member, len(members))}
	for i, m := range members {
		object.members[i] = member{key: m.Key, line: m.Line, value: m.Value.n}
	}
	return Tree{object}
}

// Check refuses more than maxDepth levels of nesting, repeated keys, and numbers too long to write out.
// The error is Problems.
func (t Tree) Check(maxDepth int) error {
	if problems := t.n.checkDepth(maxDepth); problems != nil {
		return problems
	}
	if problems := t.n.faults(); problems != nil {
		return problems
	}
	return nil
}

// Exists is false for a value that is absent.
func (t Tree) Exists() bool { return t.n != nil }

// Kind is 0 for a value that is absent.
func (t Tree) Kind() jsontext.Kind { return t.node().kind }

// Line counts from 1.
func (t Tree) Line() int { return t.node().line }

// Text is the text of a string, or the literal of a number or a boolean. For all else it is empty.
func (t Tree) Text() string {
	if t.Kind() == nullNode {
		return ""
	}
	return t.node().text
}

// Len counts the members of an object, or the items of a list.
func (t Tree) Len() int { return len(t.node().members) + len(t.node().items) }

// Get returns the value of a key, in time that grows with the number of keys.
func (t Tree) Get(key string) Tree { return Tree{t.node().get(key)} }

// Members yields the keys and values of an object.
func (t Tree) Members() iter.Seq2[string, Tree] {
	return func(yield func(string, Tree) bool) {
		for _, m := range t.node().members {
			if !yield(m.key, Tree{m.value}) {
				return
			}
		}
	}
}

// MemberList returns the members of an object, with the line of each key.
func (t Tree) MemberList() []Member {
	members := make([]Member, len(t.node().members))
	for i, m := range t.node().members {
		members[i] = Member{m.key, m.line, Tree{m.value}}
	}
	return members
}

// Items returns the items of a list.
func (t Tree) Items() []Tree {
	items := make([]Tree, len(t.node().items))
	for i, item := range t.node().items {
		items[i] = Tree{item}
	}
	return items
}

// MarshalJSON writes the value as its author did, without white space. It must exist.
func (t Tree) MarshalJSON() ([]byte, error) { return t.n.compact(), nil }

var absent node

func (t Tree) node() *node {
	if t.n == nil {
		return &absent
	}
	return t.n
}
