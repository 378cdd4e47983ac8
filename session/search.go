package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	searchName = "sayso_search_actions"
	// maxFound is how many actions one search gives.
	maxFound = 8
	// maxFoundAbout is the bytes of each description in a search's result. The whole is in the next offer.
	maxFoundAbout = 160
	// maxRemembered leaves a long thread room for what its turn is about.
	maxRemembered = 24
	// minRanked of the best actions are offered whatever their size.
	minRanked = 8
	// earlierWeight lets "yes, that one" find what the turn before was about, yet lets a new subject win.
	earlierWeight = 0.3
)

// searchActions exists only for a user whose actions cannot all be offered.
func searchActions() *builtin {
	return newBuiltin(registry.Action{
		Name: searchName, Title: "Search the app's actions", Risk: risk.Low, Idempotent: true,
		Description: "The app has more actions than the tools that you see. If none of those fits, search here before you say that " +
			"something cannot be done. What this finds becomes a tool that you can call next.",
		Parameters: jsontext.Value(`{"type":"object","required":["query"],"properties":{"query":{"type":"string",
			"description":"A few keywords for one action, in the language in which the other tools are described."}}}`),
	}, func(r *run, t *thread) bool {
		_, whole := r.allowedActions(t)
		return !whole && !t.Turn.Direct
	}, (*run).search)
}

func (r *run) search(_ context.Context, c *call) {
	type hit struct {
		Name  string `json:"name"`
		About string `json:"about,omitempty"`
	}
	hits := []hit{}
	for _, position := range r.found(r.thread, c, r.candidates()) {
		action := r.pinned.Actions()[position]
		hits = append(hits, hit{r.pinned.Tools()[position].WireName(), cutText(cmp.Or(action.Description, action.Title), maxFoundAbout)})
	}
	r.thread.succeed(c, map[string][]hit{"actions": hits})
}

// found returns the positions of the actions that a search finds. Nothing is kept of them: each offer searches again.
func (r *run) found(t *thread, c *call, candidates []int) (positions []int) {
	var arguments struct {
		Query string `json:"query"`
	}
	_ = json.Unmarshal([]byte(c.Arguments), &arguments) // The gate has checked them.
	for _, match := range r.rank(t, []search.Phrase{{Text: arguments.Query, Weight: 1}}, candidates, maxFound) {
		if match.Score > 0 {
			positions = append(positions, match.Position)
		}
	}
	return positions
}

func (r *run) rank(t *thread, phrases []search.Phrase, candidates []int, limit int) []search.Match {
	return r.pinned.Search(phrases, candidates, func(action *registry.Entry) bool { return r.allows(t, action.Name) }, limit)
}

// shortlist returns, in order, the positions of limit actions at most: those that this turn has found or used, those that
// the thread used last, and the best for the turn's words. Within a turn, only a search or a new decision changes it.
func (r *run) shortlist(t *thread, limit int) (positions []int) {
	candidates, tools, size := r.candidates(), r.pinned.Tools(), 0
	add := func(position int) {
		if len(positions) < limit && !slices.Contains(positions, position) {
			positions, size = append(positions, position), size+tools[position].Size()
		}
	}
	remembered := map[string]bool{}
	for i := len(t.calls) - 1; i >= 0 && len(positions) < limit && len(remembered) < maxRemembered; i-- {
		c := &t.calls[i]
		if c.Action == searchName && c.Status == succeeded && c.reply >= t.Turn.Start {
			for _, position := range r.found(t, c, candidates) {
				add(position)
			}
		} else if action := r.pinned.Action(c.Action); action != nil && r.allows(t, c.Action) {
			add(action.Position)
			if c.reply < t.Turn.Start {
				remembered[c.Action] = true
			}
		}
	}
	for place, match := range r.rank(t, t.subject(), candidates, limit) {
		if place < minRanked || size+tools[match.Position].Size() <= maxOfferedBytes {
			add(match.Position)
		}
	}
	slices.Sort(positions)
	return positions
}

// subject is what the person said in this turn, and with less weight what both sides said in the turn before.
func (t *thread) subject() []search.Phrase {
	var now, before []string
	for i := len(t.messages) - 1; i >= 0; i-- {
		m := &t.messages[i]
		if m.position >= t.Turn.Start {
			if m.Role == fromUser || m.Role == handedTask {
				now = append(now, m.Text)
			}
			continue
		}
		if m.Role == fromModel || m.Role == fromUser {
			before = append(before, m.Text)
		}
		if m.Role == fromUser {
			break
		}
	}
	return []search.Phrase{{Text: strings.Join(now, "\n"), Weight: 1}, {Text: strings.Join(before, "\n"), Weight: earlierWeight}}
}
