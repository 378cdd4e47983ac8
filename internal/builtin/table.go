package builtin

import (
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
		action.Definition.Level = new(risk.None)
		entry := *registry.NewRevision(&registry.Manifest{Actions: []registry.Action{action.Definition}}, nil).Actions()[0]
		entry.Effective.AnyAssistant = !action.Listed
		action.Entry, action.Tool = &entry, model.NewTool(entry.Name, entry.Description, entry.Parameters)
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

// Opens returns the built-in that begins turns of this origin, or nil.
func (table Table) Opens(origin turn.Origin) *Action {
	for _, action := range table {
		if action.Opening != nil && action.Opening.Origin == origin {
			return action
		}
	}
	return nil
}

// IsPrivate reports whether an action's calls are hidden from the other members of a shared thread.
func (table Table) IsPrivate(name string) bool {
	action := table.Named(name)
	return action != nil && action.Private
}
