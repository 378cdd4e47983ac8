package apps

import (
	"sync"

	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/registry"
)

// Search returns up to limit of the allowed candidates, best first. Candidates and matches are positions in Actions.
func (r *Revision) Search(query []search.Phrase, candidates []int, allowed func(*registry.Entry) bool, limit int) []search.Match {
	actions := r.Actions()
	return r.index().Search(query, candidates, func(position int) bool { return allowed(actions[position]) }, limit)
}

// lazyIndex builds the search index on first use, since most apps have too few actions to need one.
func lazyIndex(actions []*registry.Entry) func() *search.Index {
	return sync.OnceValue(func() *search.Index { return search.NewIndex(actions) })
}
