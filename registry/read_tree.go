package registry

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTreeDepth = 256

// decodeText returns a saved file as UTF-8. With an error, it returns as much as it could read.
func decodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	return text, err
}

// readFile turns a saved JSON or YAML file into values.
func readFile(data []byte, options yamlOptions) (*node, Problems) {
	text, err := decodeText(data)
	if err != nil {
		return nil, Problems{problemAt("", 1+bytes.Count(text, []byte("\n")), "the file is not UTF-8: save it as UTF-8")}
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return readJSON(text, 1)
	}
	return readYAML(text, options)
}

// Tree is a JSON value that knows the order of its keys, the digits of its numbers and its line.
// The zero Tree is a value that is absent. Trees are equal when they are the same part of one file.
type Tree struct{ n *node }

// ReadTree reads a file that is no manifest in the way that manifests are read. Aliases may expand
// it to maxBytes. A YAML scalar that JSON cannot spell, such as 0x1F, is text. The error is Problems.
func ReadTree(data []byte, maxBytes int) (Tree, error) {
	root, problems := readFile(data, yamlOptions{maxBytes: maxBytes, oddAsText: true})
	if problems == nil {
		problems = root.checkDepth(maxTreeDepth)
	}
	if problems == nil {
		problems = root.faults()
	}
	if problems != nil {
		return Tree{}, problems
	}
	return Tree{root}, nil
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

// Items returns the items of a list.
func (t Tree) Items() []Tree {
	items := make([]Tree, len(t.node().items))
	for i, item := range t.node().items {
		items[i] = Tree{item}
	}
	return items
}

// MarshalJSON writes the value as its author did, less white space. It must exist.
func (t Tree) MarshalJSON() ([]byte, error) { return t.n.compact(), nil }

var absent node

func (t Tree) node() *node {
	if t.n == nil {
		return &absent
	}
	return t.n
}
