package session

import (
	"hash/crc64"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/risk"
)

// Models choose worse among many tools, and each tool is paid for in every request.
const (
	// maxWhole is the most actions that are all offered. Of more, maxOffered are chosen.
	maxWhole        = 64
	maxOffered      = 48
	maxOfferedBytes = 64 << 10
)

// offer is the actions that the model is shown for one request.
type offer struct {
	names []string
	tools []*model.Tool
	// asksFirst names, as the model knows them, those that get a card.
	asksFirst []string
}

// offer keeps the registry's order, so that the same actions make the same request and providers' prompt caches hit.
func (r *run) offer(t *thread) offer {
	positions, whole := r.allowedActions(t)
	var own offer
	for _, b := range builtins() {
		if !whole || b.Name != searchName {
			own.add(r, t, b.Name, b.tool)
		}
	}
	if !whole {
		positions = r.shortlist(t, maxOffered-len(own.names))
	}
	size := len(positions) + len(own.names)
	o := offer{names: make([]string, 0, size), tools: make([]*model.Tool, 0, size)}
	actions, tools := r.pinned.Actions(), r.pinned.Tools()
	for _, position := range positions {
		o.add(r, t, actions[position].Name, tools[position])
	}
	return offer{append(o.names, own.names...), append(o.tools, own.tools...), append(o.asksFirst, own.asksFirst...)}
}

// add offers an action, unless it is denied.
func (o *offer) add(r *run, t *thread, name string, tool *model.Tool) {
	_, decision := r.decide(t, name, t.length)
	if decision.Outcome == risk.Deny {
		return
	}
	o.names, o.tools = append(o.names, name), append(o.tools, tool)
	if decision.Outcome.Asks() {
		o.asksFirst = append(o.asksFirst, tool.WireName())
	}
}

// allowedActions returns the positions of all the actions that the user may run, unless they are too many or too large to offer.
func (r *run) allowedActions(t *thread) (positions []int, whole bool) {
	actions, tools, size := r.pinned.Actions(), r.pinned.Tools(), 0
	for _, position := range r.candidates() {
		if !r.allows(t, actions[position].Name) {
			continue
		}
		positions, size = append(positions, position), size+tools[position].Size()
		if len(positions) > maxWhole || size > maxOfferedBytes {
			return nil, false
		}
	}
	return positions, true
}

func (r *run) candidates() []int { return r.pinned.Candidates(r.speaker(r.thread).Permissions) }

func (r *run) allows(t *thread, name string) bool {
	_, decision := r.decide(t, name, t.length)
	return decision.Outcome != risk.Deny
}

var offerTable = crc64.MakeTable(crc64.ISO)

// newlyOffered returns the offer's names, or nil if the thread's last offer had the same.
func (t *thread) newlyOffered(o offer) []string {
	sum := crc64.Checksum([]byte(strings.Join(o.names, " ")+"."), offerTable)
	if sum == t.OfferSum {
		return nil
	}
	t.OfferSum = sum
	return o.names
}

// ownName returns an action's name, given that or the one under which the model knows it.
func (r *run) ownName(name string) string {
	if i := slices.IndexFunc(r.pinned.Tools(), func(tool *model.Tool) bool { return tool.WireName() == name }); i >= 0 {
		return r.pinned.Actions()[i].Name
	}
	return name
}
