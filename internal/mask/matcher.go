package mask

import (
	"cmp"
	"iter"
	"slices"
)

// pattern is one folded spelling of a value.
type pattern struct{ text, value string }

// matcher is an Aho-Corasick automaton: it finds all of its patterns in one pass over a text. It has no table of
// transitions, so it takes about 20 bytes for each byte of the patterns, however many a user has sent.
type matcher struct {
	// nodes is a trie in breadth-first order, so that a node's children are next to each other. The root is first.
	nodes []trieNode
	// values holds those whose patterns end at a node.
	values map[int32]Values
}

type trieNode struct {
	label                byte
	children             uint16
	firstChild, distance int32
	// fallback is the node of the longest proper suffix that is in the trie, and match that of the longest suffix that is a pattern.
	fallback, match int32
}

func newMatcher(patterns []pattern) *matcher {
	slices.SortFunc(patterns, func(a, b pattern) int { return cmp.Compare(a.text, b.text) })
	m := &matcher{nodes: []trieNode{{}}, values: map[int32]Values{}}
	// The queue holds, for each node that has yet to get its children, the longer patterns that pass through it.
	queue := [][]pattern{patterns}
	for parent := int32(0); len(queue) > 0; parent, queue = parent+1, queue[1:] {
		m.nodes[parent].firstChild = int32(len(m.nodes))
		at := m.nodes[parent].distance
		for rest := queue[0]; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count].text[at] == rest[0].text[at] {
				count++
			}
			queue, rest = append(queue, m.addChild(parent, rest[:count])), rest[count:]
		}
	}
	return m
}

// addChild adds the node that the patterns reach next from a parent, and returns those that go on beyond it.
func (m *matcher) addChild(parent int32, patterns []pattern) (longer []pattern) {
	id, at := int32(len(m.nodes)), m.nodes[parent].distance
	child := trieNode{label: patterns[0].text[at], distance: at + 1}
	if parent != 0 {
		child.fallback = m.next(m.nodes[parent].fallback, child.label)
	}
	child.match = m.nodes[child.fallback].match
	for ; len(patterns) > 0 && len(patterns[0].text) == int(child.distance); patterns = patterns[1:] {
		child.match, m.values[id] = id, append(m.values[id], patterns[0].value)
	}
	m.nodes[parent].children++
	m.nodes = append(m.nodes, child)
	return patterns
}

func (m *matcher) next(state int32, label byte) int32 {
	for ; ; state = m.nodes[state].fallback {
		node := &m.nodes[state]
		children := m.nodes[node.firstChild:][:node.children]
		if i, found := slices.BinarySearchFunc(children, label, func(child trieNode, label byte) int { return cmp.Compare(child.label, label) }); found {
			return node.firstChild + int32(i)
		} else if state == 0 {
			return 0
		}
	}
}

// states yields the index of each byte of a text, and the state after it.
func (m *matcher) states(text []byte) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		var state int32
		for i, label := range text {
			if state = m.next(state, label); !yield(i, state) {
				return
			}
		}
	}
}

// depth is the length of the longest start of a pattern that ends in a state.
func (m *matcher) depth(state int32) int { return int(m.nodes[state].distance) }

// longestMatch is the length of the longest whole pattern that ends in a state, or 0.
func (m *matcher) longestMatch(state int32) int { return m.depth(m.nodes[state].match) }

// newValues returns the values of the patterns that end in a state and have not been seen, and notes them as seen.
func (m *matcher) newValues(state int32, seen map[int32]bool) (values Values) {
	for match := m.nodes[state].match; match != 0 && !seen[match]; match = m.nodes[m.nodes[match].fallback].match {
		seen[match], values = true, append(values, m.values[match]...)
	}
	return values
}
