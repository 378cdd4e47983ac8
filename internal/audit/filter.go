package audit

import (
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// Change stands in a filter for every type of administrative change.
const Change = "change"

const maxSearchWords = 12

// Filter chooses events. Each field that is set must match.
type Filter struct {
	// Type is a type of event, or Change.
	Type                       string
	Actor, Org, Action, Status string
	// Since is the first moment that matches, and Until the first that does not.
	Since, Until time.Time
	// Search matches a call whose arguments hold each of its words.
	Search string
	// Unresolved matches an unknown call that neither a person nor a late outcome has settled.
	Unresolved bool
}

// plan is a filter as queries: the indexes that could supply events, and the test that each must pass.
type plan struct {
	scans []store.AuditScanParams
	pick  store.AuditPickParams
}

func (f Filter) plan(app string) (plan, error) {
	p := plan{pick: store.AuditPickParams{
		AppID: app, Actor: store.Text(f.Actor), Org: store.Text(f.Org), Action: store.Text(f.Action), Status: store.Text(f.Status),
		Words: wordsOf(maxSearchWords+1, f.Search), LastOfCall: f.Unresolved,
	}}
	if f.Search != "" && len(p.pick.Words) == 0 || len(p.pick.Words) > maxSearchWords {
		return p, fault.New(fault.Invalid, "search_invalid", "Search for 1 to %d words, ids or numbers, such as an order id or an email address.", maxSearchWords)
	}
	if f.Unresolved {
		p.pick.Words = append(p.pick.Words, unresolvedTerm)
	}
	switch f.Type {
	case "":
	case Change:
		p.pick.Types = []string{Publish, Override, App, Resolution}
	default:
		p.pick.Types = []string{store.Text(f.Type)}
	}

	scan := func(by, value string) {
		if value != "" {
			p.scans = append(p.scans, store.AuditScanParams{AppID: app, By: by, Value: value, Types: p.pick.Types, Since: f.Since})
		}
	}
	for _, word := range p.pick.Words {
		scan("word", word)
	}
	scan("actor", p.pick.Actor)
	scan("org", p.pick.Org)
	scan("action", p.pick.Action)
	scan("status", p.pick.Status)
	// Nearly every event is a call, so calls are left out of the index of types.
	if f.Type != Call {
		scan("type", store.Text(f.Type))
	}
	if len(p.scans) == 0 {
		scan("time", app)
	}
	return p, nil
}
