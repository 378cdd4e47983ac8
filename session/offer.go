package session

import (
	"hash/crc64"
	"strings"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/risk"
)

// offer is the actions that the model is shown for one request.
type offer struct {
	names []string
	tools []*model.Tool
	// asksFirst names, as the model knows them, those that get a card.
	asksFirst []string
}

func (r *run) offer(t *thread) offer {
	all := r.pinned.Tools()
	o := offer{names: make([]string, 0, len(all)), tools: make([]*model.Tool, 0, len(all))}
	for i, action := range r.pinned.Actions() {
		_, decision := r.decide(t, action.Name, t.length)
		if decision.Outcome == risk.Deny {
			continue
		}
		o.names, o.tools = append(o.names, action.Name), append(o.tools, all[i])
		if decision.Outcome.Asks() {
			o.asksFirst = append(o.asksFirst, all[i].WireName())
		}
	}
	for _, b := range builtins() {
		if _, decision := r.decide(t, b.Name, t.length); decision.Outcome != risk.Deny {
			o.names, o.tools = append(o.names, b.Name), append(o.tools, b.tool)
		}
	}
	return o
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
