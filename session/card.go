package session

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session/internal/access"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// openConfirmation asks the person whether a call may run. The card is written from the frozen arguments, which are the ones that will run.
func openConfirmation(view *access.View, t *thread.Thread, c *thread.Call, action *registry.Entry, ruling access.Ruling) {
	_, inGeneral := view.Decide(c.Action)
	face := card.Face{
		Call: c.ID, Action: action.Name, Title: view.Builtins.TitleOf(action, t.Locale),
		Risk: action.Effective.Risk, Needs: ruling.Outcome, ConfirmLabel: registry.Visible(action.ConfirmLabel),
		Queue: queueOf(view, t, c), Repeats: c.Repeats, Agent: t.Turn.AgentName(), Delegable: inGeneral.Delegable && ruling.Rule == nil,
	}
	if _, pinned := view.Entries(c.Action); face.Risk.Below(pinned.Effective.Risk) {
		face.Risk = pinned.Effective.Risk
	}
	// A built-in has no level of its own, and only the speaker can answer for it.
	if view.App.Live.HasLevels() && view.Builtins.Named(c.Action) == nil {
		face.Assistant, face.Level = t.AssistantAtWork(), new(view.LevelOf(c.Action))
		if ruling.Reason == risk.StepUpRequired && t.Turn.Origin != turn.Trial && t.Turn.Agent == nil {
			face.Grants = []string{card.GrantThread, card.GrantOrg}
		}
	}
	if ruling.NeedsApproval() {
		face.ApprovalNote, face.Delegable = sentence.NeedsApproval.In(t.Locale), false
	}
	if t.Shared {
		face.Approvers = approversOf(view, c.Action, face.Level, t.Locale)
	}
	describe := func(face card.Face, arguments, preview jsontext.Value) card.Face {
		face.Describe(action, arguments, preview)
		face.ShowFiles(c.Files)
		face.MarkOrigins(c.Exposure.Origins, t.Locale)
		if ruling.Reason == risk.MayHaveHappened {
			face.WarnOfRepeat(t.Locale)
		}
		return face
	}
	shown := describe(face, jsontext.Value(c.Arguments), c.Preview)
	audited := shown
	if c.Mask.Arguments != nil {
		audited = describe(face, c.Mask.Arguments, c.Preview)
	}
	why := thread.Because(ruling.Decision)
	why.Card, why.Explanation = store.Document(audited), cmp.Or(ruling.WhyNotDelegated, why.Explanation)
	t.OpenCard(c, card.Card{Kind: card.Confirmation, Face: shown}, why, view.Now)
}

// approversOf says who may approve a call, unless that is limited by neither a level nor permissions.
func approversOf(view *access.View, action string, level *risk.Level, locale string) string {
	live, pinned := view.Entries(action)
	needsPermission := len(live.Permissions) > 0 || len(pinned.Permissions) > 0
	switch {
	case level != nil && needsPermission:
		return sentence.ApproversWithPermission.With(locale, strings.ToLower(level.Name()))
	case level != nil:
		return sentence.Approvers.With(locale, strings.ToLower(level.Name()))
	case needsPermission:
		return sentence.AnyoneWithPermission.In(locale)
	default:
		return ""
	}
}

// openBuiltinCard shows the card of a built-in that does nothing else.
func openBuiltinCard(view *access.View, t *thread.Thread, c *thread.Call, own *builtin.Action) {
	asks := own.Card(view.Env(), jsontext.Value(c.Arguments))
	asks.Call, asks.Action = c.ID, c.Action
	t.OpenCard(c, asks, audit.Detail{Card: store.Document(asks.Face)}, view.Now)
}

// queueOf counts the cards that a reply has had, and those that it would have as things stand.
func queueOf(view *access.View, t *thread.Thread, c *thread.Call) card.Queue {
	queue := card.Queue{Position: 1, Total: 1}
	for _, other := range t.CallsOf(c.Reply) {
		if other.HasCard() {
			queue.Position++
			queue.Total++
		} else if other.Ordinal > c.Ordinal {
			if _, decision := view.Decide(other.Action); decision.Outcome.Asks() {
				queue.Total++
			}
		}
	}
	if queue.Total == 1 {
		return card.Queue{}
	}
	return queue
}
