package builtin

import (
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Table lists a node's built-ins, in the order in which they are offered.
type Table []*Action

// NewTable prepares the actions for the gate and the model.
func NewTable(actions ...*Action) Table {
	for _, action := range actions {
		// Levels are about the app's actions, so every user who may talk to an assistant has the built-ins.
		definition := &action.Definition
		definition.Level, definition.AnyAssistant = new(risk.None), !action.Listed
		if action.CardTitle != "" {
			definition.Title = action.CardTitle.In("en")
		}
		definition.MCP = new(action.ForAgents)
		// Overrides can tighten a built-in, and never loosen it.
		definition.Locked = true
		entry := registry.NewRevision(&registry.Manifest{Actions: []registry.Action{*definition}}, nil).Actions()[0]
		action.Tool = model.NewTool(entry.Name, entry.Description, entry.Parameters)
	}
	return actions
}

// Named returns the built-in of this name, or nil.
func (table Table) Named(name string) *Action {
	for _, action := range table {
		if action.Definition.Name == name {
			return action
		}
	}
	return nil
}

// TitleOf returns the title on an action's card. Only a built-in's is translated, since the app words its own.
func (table Table) TitleOf(action *registry.Entry, locale string) string {
	if own := table.Named(action.Name); own != nil && own.CardTitle != "" {
		return own.CardTitle.In(locale)
	}
	return registry.Visible(card.TitleOf(action))
}

// Opens returns the built-in that begins turns of this origin, or nil.
func (table Table) Opens(origin turn.Origin) *Action {
	for _, action := range table {
		if action.Opening != nil && action.Opening.Origin == origin {
			return action
		}
	}
	return nil
}

// PrivacyOf returns that of a built-in. Any other action is public.
func (table Table) PrivacyOf(name string) Privacy {
	if action := table.Named(name); action != nil {
		return action.Privacy
	}
	return Public
}

// Manifest returns the definitions, for overrides to apply to.
func (table Table) Manifest() *registry.Manifest {
	manifest := &registry.Manifest{}
	for _, action := range table {
		manifest.Actions = append(manifest.Actions, action.Definition)
	}
	return manifest
}
