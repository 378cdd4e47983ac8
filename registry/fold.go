package registry

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// foldedNode is an action that is kept as its JSON text until its turn comes, since its nodes take eight times the memory.
const foldedNode jsontext.Kind = 'x'

const (
	// levelsAboveAction are the manifest and its list of actions.
	levelsAboveAction = 2
	// maxFoldedBytes keeps a manifest of one huge action from being read twice for no gain.
	maxFoldedBytes = 256 << 10
)

// fold returns an action as a foldedNode, given the text that was read for it. The checks of a whole manifest
// do not look inside one, so an action that is deep or large enough to concern them is returned as it is.
func fold(action *node, read []byte) *node {
	if action.kind != objectNode || len(read) > maxFoldedBytes || action.nestedAt(maxManifestDepth-levelsAboveAction) != nil {
		return action
	}
	if schemas, _ := measureSchema(objectSchema(action.get("parameters"))); schemas > ordinarySchemas {
		return action
	}
	// The text begins with whatever separates the action from the one before it.
	return &node{kind: foldedNode, line: action.line, text: string(read[bytes.IndexByte(read, '{'):])}
}

// unfold undoes fold. Any other node is returned as it is.
func (n *node) unfold() *node {
	if n.kind != foldedNode {
		return n
	}
	action, _ := readJSON([]byte(n.text), n.line) // It has been read once already.
	return action
}
