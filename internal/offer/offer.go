// Package offer chooses how the model is shown a user's actions: all of them whole, or a catalogue of them with the
// definitions that the conversation calls for. It is pure: no I/O and no clock.
package offer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Models choose worse among many tools, and each tool is paid for in every request.
const (
	// MaxDefinitions and MaxBytes bound the definitions in a request's fixed part, and also those that follow its messages.
	MaxDefinitions = 64
	MaxBytes       = 64 << 10

	// A turn's words call for at most maxRanked definitions. Those after the first must fit maxRankedBytes, and a match
	// must score minShareOfBest of what the best does.
	maxRanked      = 5
	maxRankedBytes = 3 << 10
	minShareOfBest = 0.5
	// earlierWeight lets "yes, that one" find what the turn before was about, yet lets a new subject win.
	earlierWeight = 0.3
)

// FitsWhole reports whether every user is offered all of their actions whole, so that none is ever searched for.
func FitsWhole(revision *apps.Revision) bool {
	return len(revision.Actions()) <= MaxDefinitions && MostBytes(revision) <= MaxBytes
}

// MostBytes is about the most that the actions of a revision add to a request.
func MostBytes(revision *apps.Revision) (size int) {
	for _, tool := range revision.Tools() {
		if size += tool.Size(); size > MaxBytes {
			return MaxBytes + maxCatalogueBytes
		}
	}
	return size
}

// Catalog is the actions of one revision that one user may run. Actions are known by their position in the revision.
type Catalog struct {
	Revision    *apps.Revision
	Permissions []string
	// Allows asks the decision about an action, in this turn.
	Allows func(action string) bool
	// Standing asks it without the facts that change from turn to turn.
	Standing func(action string) risk.Decision

	// Meanings lets the searches for some words go by meaning too. Getting one takes a request, so it is done beforehand.
	Meanings map[string]Meaning

	// These keep the answer of Whole.
	counted, fits bool
	whole         Fixed
	// permitted keeps the answer of candidates.
	permitted []int
}

// candidates returns the actions that the user's permissions do not rule out.
func (c *Catalog) candidates() []int {
	if c.permitted == nil {
		c.permitted = c.Revision.Candidates(c.Permissions)
	}
	return c.permitted
}

// Meaning is the embedding of some words, and the index of a revision's actions with theirs.
type Meaning struct {
	Words   search.Vector
	Actions *search.Index
}

// Fixed is how the fixed part of a request shows the actions.
type Fixed struct {
	// Defined are the actions that it has whole, in the registry's order.
	Defined []int
	// Catalogue lists every action, if they are too many to define them all.
	Catalogue string
	// Grows means that more definitions may follow the messages.
	Grows bool
}

// Whole defines all the actions, unless they are too many or too large for that.
func (c *Catalog) Whole() (whole Fixed, fits bool) {
	if !c.counted {
		c.whole, c.fits = c.count()
		c.counted = true
	}
	return c.whole, c.fits
}

func (c *Catalog) count() (whole Fixed, fits bool) {
	actions, tools, size := c.Revision.Actions(), c.Revision.Tools(), 0
	for _, position := range c.candidates() {
		if decision := c.Standing(actions[position].Name); decision.Outcome == risk.Deny {
			// Another page may be able to run it.
			whole.Grows = whole.Grows || decision.Reason == risk.NotOnPage
			continue
		}
		whole.Defined, size = append(whole.Defined, position), size+tools[position].Size()
		if len(whole.Defined) > MaxDefinitions || size > MaxBytes {
			return Fixed{Grows: true}, false
		}
	}
	return whole, true
}

// Catalogued lists all the actions, and defines as many of the pinned ones as fit.
func (c *Catalog) Catalogued() Fixed {
	var listed []*registry.Entry
	var pinned []int
	actions := c.Revision.Actions()
	for _, position := range c.candidates() {
		if action := actions[position]; c.Standing(action.Name).Outcome != risk.Deny {
			if listed = append(listed, action); action.Pinned {
				pinned = append(pinned, position)
			}
		}
	}
	return Fixed{Defined: c.Fitting(pinned), Catalogue: Catalogue(listed), Grows: true}
}

// Fitting returns as many of the actions as one part of a request may define. The first always fits.
func (c *Catalog) Fitting(positions []int) []int {
	tools, size := c.Revision.Tools(), 0
	for i, position := range positions {
		size += tools[position].Size()
		if tooLarge := i > 0 && size > MaxBytes; tooLarge || i == MaxDefinitions {
			return positions[:i]
		}
	}
	return positions
}

// Named returns the actions that a query names, or nil if it holds anything but names.
func (c *Catalog) Named(query string, limit int) (positions []int) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(query, ",", " ")) {
		action := c.Revision.Action(c.Revision.OwnName(name))
		if action == nil || !c.Allows(action.Name) {
			return nil
		}
		if len(positions) < limit && !slices.Contains(positions, action.Position) {
			positions = append(positions, action.Position)
		}
	}
	return positions
}

// Search returns the actions that a query names, if it holds only names. Otherwise it returns those that match it, the best first.
func (c *Catalog) Search(query string, limit int) (positions []int) {
	if named := c.Named(query, limit); named != nil {
		return named
	}
	for _, match := range c.rank([]search.Phrase{{Text: query, Weight: 1}}, c.Meanings[query], limit) {
		positions = append(positions, match.Position)
	}
	return positions
}

// CalledFor returns the few actions that a turn names or that best match it, which saves the model a search if it wants
// one of them. Now is what the person said in this turn, and before is what both sides said in the turn before.
func (c *Catalog) CalledFor(now, before string) (positions []int) {
	tools, size := c.Revision.Tools(), 0
	add := func(position int) {
		withIt := size + tools[position].Size()
		hasRoom := len(positions) < maxRanked && withIt <= maxRankedBytes
		if fits := hasRoom || positions == nil; fits && !slices.Contains(positions, position) {
			positions, size = append(positions, position), withIt
		}
	}
	for word := range strings.FieldsSeq(now) {
		if action := c.Revision.Action(strings.Trim(word, ".,:;!?()`'\"")); action != nil && c.Allows(action.Name) {
			add(action.Position)
		}
	}
	phrases, meaning := []search.Phrase{{Text: now, Weight: 1}, {Text: before, Weight: earlierWeight}}, c.Meanings[now]
	if before != "" && meaning.Words != nil {
		// "Yes, that one" means nothing by itself, so the best match by words keeps its place.
		for _, match := range c.rank(phrases, Meaning{}, 1) {
			add(match.Position)
		}
	}
	matches := c.rank(phrases, meaning, maxRanked)
	for _, match := range matches {
		if match.Score >= minShareOfBest*matches[0].Score {
			add(match.Position)
		}
	}
	return positions
}

// rank leaves out the actions that have nothing in common with the phrases.
func (c *Catalog) rank(phrases []search.Phrase, meaning Meaning, limit int) []search.Match {
	allows := func(action *registry.Entry) bool { return c.Allows(action.Name) }
	scores := search.Score(search.Query{Phrases: phrases, Meaning: meaning.Words}, cmp.Or(meaning.Actions, c.Revision.Index()))
	matches := c.Revision.Best(scores, c.candidates(), allows, limit)
	return slices.DeleteFunc(matches, func(match search.Match) bool { return match.Score == 0 })
}
