package registry

import (
	"cmp"
	"slices"
	"sync"
)

// maxPhraseBytes bounds the work of a search. Of a longer text, the start and the end are read:
// that is where people say what to do with what they have pasted.
const maxPhraseBytes = 2000

// finder holds a revision's indexes, each built on first use.
type finder struct {
	termsOnce, permissionsOnce sync.Once

	terms termIndex
	// byPermission lists each action once: under its rarest permission, or under "" if it has none.
	byPermission map[string][]int
}

func indexByPermission(entries []*Entry) map[string][]int {
	uses := map[string]int{}
	for _, entry := range entries {
		for _, permission := range entry.Permissions {
			uses[permission]++
		}
	}
	index := map[string][]int{}
	for position, entry := range entries {
		rarest := ""
		if len(entry.Permissions) > 0 {
			rarest = slices.MinFunc(entry.Permissions, func(a, b string) int { return uses[a] - uses[b] })
		}
		index[rarest] = append(index[rarest], position)
	}
	return index
}

// Candidates returns, in order, the positions in Actions that are worth a decision for a user with
// these permissions. It allows nothing: it only leaves out actions that the decision is sure to deny.
func (r *Revision) Candidates(permissions []string) []int {
	r.finder.permissionsOnce.Do(func() { r.finder.byPermission = indexByPermission(r.entries) })
	index, listed, count := r.finder.byPermission, make([]bool, len(r.entries)), 0
	for _, permission := range append(slices.Clip(permissions), "") {
		for _, position := range index[permission] {
			if !listed[position] {
				listed[position] = true
				count++
			}
		}
	}
	positions := make([]int, 0, count)
	for position, is := range listed {
		if is {
			positions = append(positions, position)
		}
	}
	return positions
}

// Phrase is words to search by, and how much they count beside the other phrases of a search.
type Phrase struct {
	Text   string
	Weight float32
}

// Match is an action's position in Actions, and its BM25 score. With no term in common, that is 0.
type Match struct {
	Position int
	Score    float32
}

// Search returns the best of the candidates that are allowed, best first and limit at most. Equal scores
// keep the candidates' order. It asks allowed only about actions that would otherwise be among the best so far.
func (r *Revision) Search(phrases []Phrase, candidates []int, allowed func(*Entry) bool, limit int) []Match {
	if limit <= 0 {
		return nil
	}
	scores := r.score(phrases)
	best := make([]Match, 0, limit+1)
	for _, position := range candidates {
		score := scores[position]
		if len(best) == limit && score <= best[limit-1].Score || !allowed(r.entries[position]) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, score, func(m Match, score float32) int { return cmp.Or(cmp.Compare(score, m.Score), -1) })
		best = slices.Insert(best, at, Match{position, score})
		best = best[:min(len(best), limit)]
	}
	return best
}

// score counts each term once, with the weight of the first phrase that has it.
func (r *Revision) score(phrases []Phrase) []float32 {
	r.finder.termsOnce.Do(func() { r.finder.terms = newTermIndex(r.entries) })
	index, scores := r.finder.terms, make([]float32, len(r.entries))
	stems, counted := termReader{}, map[string]bool{}
	for _, phrase := range phrases {
		text := phrase.Text
		if len(text) > maxPhraseBytes {
			text = text[:maxPhraseBytes/2] + " " + text[len(text)-maxPhraseBytes/2:]
		}
		stems.read(text, func(term string) {
			if counted[term] {
				return
			}
			counted[term] = true
			for _, p := range index[term] {
				scores[p.position] += phrase.Weight * p.score
			}
		})
	}
	return scores
}
