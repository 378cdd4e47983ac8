// Package offer chooses which of a user's actions the model is shown, when they are too many to show them all.
// It is pure: no I/O and no clock.
package offer

import (
	"iter"
	"slices"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/registry"
)

// Models choose worse among many tools, and each tool is paid for in every request.
const (
	// maxWhole is the most actions that are all offered. Of more than that, MaxShortlist are chosen.
	maxWhole = 64
	// MaxShortlist counts the built-in actions too.
	MaxShortlist = 48
	maxBytes     = 64 << 10
	// maxRemembered is how many actions of earlier turns stay offered. It leaves a long thread room for what its turn is about.
	maxRemembered = 24
	// minRanked of the best-ranked actions are offered whatever their size.
	minRanked = 8
	// earlierWeight lets "yes, that one" find what the turn before was about, yet lets a new subject win.
	earlierWeight = 0.3
)

// MostBytes is about the most that an offer from this revision adds to a request.
func MostBytes(revision *apps.Revision) (size int) {
	for _, tool := range revision.Tools() {
		if size += tool.Size(); size > maxBytes {
			break
		}
	}
	return size
}

// Catalog is the actions of one revision that one user may run in one turn. Actions are known by their position in the revision.
type Catalog struct {
	Revision    *apps.Revision
	Permissions []string
	// Allows asks the decision about an action.
	Allows func(action string) bool

	// These keep the answer of Whole.
	counted, fits bool
	all           []int
}

// Whole returns all the actions, unless they are too many or too large to offer.
func (c *Catalog) Whole() (positions []int, fits bool) {
	if !c.counted {
		c.all, c.fits = c.count()
		c.counted = true
	}
	return c.all, c.fits
}

func (c *Catalog) count() (positions []int, fits bool) {
	actions, tools, size := c.Revision.Actions(), c.Revision.Tools(), 0
	for _, position := range c.Revision.Candidates(c.Permissions) {
		if !c.Allows(actions[position].Name) {
			continue
		}
		positions, size = append(positions, position), size+tools[position].Size()
		if len(positions) > maxWhole || size > maxBytes {
			return nil, false
		}
	}
	return positions, true
}

// Search returns the actions that match a query, the best first.
func (c *Catalog) Search(query string, limit int) (positions []int) {
	for _, match := range c.rank([]search.Phrase{{Text: query, Weight: 1}}, limit) {
		if match.Score > 0 {
			positions = append(positions, match.Position)
		}
	}
	return positions
}

func (c *Catalog) rank(phrases []search.Phrase, limit int) []search.Match {
	allows := func(action *registry.Entry) bool { return c.Allows(action.Name) }
	return c.Revision.Search(phrases, c.Revision.Candidates(c.Permissions), allows, limit)
}

// Use is an action that the conversation has called or found.
type Use struct {
	Position int
	// Earlier means that it was in a turn before this one.
	Earlier bool
}

// Subject is what the conversation is about.
type Subject struct {
	// Now is what the person said in this turn, and Before is what both sides said in the turn before.
	Now, Before string
	// Uses yields the actions that were called or found, the latest first.
	Uses iter.Seq[Use]
}

// Shortlist returns at most limit actions, in the registry's order: those that the conversation has used, and then
// the best for its words. Within a turn only a search or a new decision changes it, so that prompt caches hit.
func (c *Catalog) Shortlist(subject Subject, limit int) (positions []int) {
	actions, tools, size := c.Revision.Actions(), c.Revision.Tools(), 0
	add := func(position int) {
		if len(positions) < limit && !slices.Contains(positions, position) {
			positions, size = append(positions, position), size+tools[position].Size()
		}
	}
	remembered := map[int]bool{}
	for use := range subject.Uses {
		if len(positions) == limit || len(remembered) == maxRemembered {
			break
		}
		if !c.Allows(actions[use.Position].Name) {
			continue
		}
		add(use.Position)
		if use.Earlier {
			remembered[use.Position] = true
		}
	}
	phrases := []search.Phrase{{Text: subject.Now, Weight: 1}, {Text: subject.Before, Weight: earlierWeight}}
	for place, match := range c.rank(phrases, limit) {
		if place < minRanked || size+tools[match.Position].Size() <= maxBytes {
			add(match.Position)
		}
	}
	slices.Sort(positions)
	return positions
}
