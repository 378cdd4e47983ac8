package access

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/offer"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Offer is the actions that the model is shown for one request.
type Offer struct {
	Names []string
	Tools []*model.Tool
	// AsksFirst names those that get a card, as the model knows them.
	AsksFirst []string
	// Instructions are those of the built-ins among them.
	Instructions []string
}

// Offer returns every action that is not denied, or a shortlist if they are too many. The app's come in
// the registry's order, so that the same actions make the same request and providers' prompt caches hit.
func (v *View) Offer() Offer {
	var builtins Offer
	for _, b := range v.Builtins {
		if builtins.add(v, b.Definition.Name, b.Tool) && b.Instructions != nil {
			builtins.Instructions = append(builtins.Instructions, b.Instructions(v.Env())...)
		}
	}
	catalog := v.Env().Catalog
	positions, fits := catalog.Whole()
	if !fits {
		now, before := v.thread.Subject()
		positions = catalog.Shortlist(offer.Subject{Now: now, Before: before, Uses: v.uses}, offer.MaxShortlist-len(builtins.Names))
	}
	size := len(positions) + len(builtins.Names)
	o := Offer{Names: make([]string, 0, size), Tools: make([]*model.Tool, 0, size)}
	actions, tools := v.Pinned.Actions(), v.Pinned.Tools()
	for _, position := range positions {
		o.add(v, actions[position].Name, tools[position])
	}
	return Offer{append(o.Names, builtins.Names...), append(o.Tools, builtins.Tools...), append(o.AsksFirst, builtins.AsksFirst...), builtins.Instructions}
}

func (o *Offer) add(v *View, name string, tool *model.Tool) (added bool) {
	_, decision := v.Decide(name)
	if decision.Outcome == risk.Deny {
		return false
	}
	o.Names, o.Tools = append(o.Names, name), append(o.Tools, tool)
	if decision.Outcome.Asks() {
		o.AsksFirst = append(o.AsksFirst, tool.WireName())
	}
	return true
}

// uses yields the actions that the thread has called, and those that a built-in has found in this turn, the latest first.
func (v *View) uses(yield func(offer.Use) bool) {
	t := v.thread
	for i := len(t.Calls) - 1; i >= 0; i-- {
		c := &t.Calls[i]
		earlier := c.Reply < t.Turn.Start
		var positions []int
		if action := v.Pinned.Action(c.Action); action != nil {
			positions = []int{action.Position}
		} else if b := v.Builtins.Named(c.Action); b != nil && b.Finds != nil && c.Status == thread.Succeeded && !earlier {
			positions = b.Finds(v.Env(), jsontext.Value(c.Arguments))
		}
		for _, position := range positions {
			if !yield(offer.Use{Position: position, Earlier: earlier}) {
				return
			}
		}
	}
}
