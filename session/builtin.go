package session

import (
	"context"
	"strings"
	"sync"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// builtin is an action that Sayso performs itself. Its calls pass the gate like any other.
type builtin struct {
	*registry.Entry
	tool *model.Tool
	// available says whether the action exists in this turn.
	available func(r *run, t *thread) bool
	// preview, for an action that has one, checks a call and writes its card. Its error goes to the model.
	preview func(r *run, ctx context.Context, c *call) (delivery.Preview, error)
	// private keeps its calls from the others in a shared thread.
	private bool
	// perform runs a claimed call, and settles it.
	perform func(r *run, ctx context.Context, c *call)
}

// builtins are in the order in which they are offered. It is a function because they refer back to the gate.
func builtins() []*builtin {
	allBuiltins.once.Do(func() {
		allBuiltins.list = append([]*builtin{searchActions(), askAssistant(), askUser(), delegate(), schedule(), brief()}, memoryActions()...)
	})
	return allBuiltins.list
}

var allBuiltins struct {
	once sync.Once
	list []*builtin
}

func newBuiltin(action registry.Action, available func(*run, *thread) bool, perform func(*run, context.Context, *call)) *builtin {
	action.Level = new(risk.None)
	entry := registry.NewRevision(&registry.Manifest{Actions: []registry.Action{action}}, nil).Action(action.Name)
	return &builtin{Entry: entry, tool: model.NewTool(entry.Name, entry.Description, entry.Parameters), available: available, perform: perform}
}

func builtinNamed(name string) *builtin {
	if !strings.HasPrefix(name, "sayso_") {
		return nil
	}
	for _, b := range builtins() {
		if b.Name == name {
			return b
		}
	}
	return nil
}

// succeed settles a built-in call with a result.
func (t *thread) succeed(c *call, value any) {
	t.settle(c, result{Status: succeeded, Result: store.Document(value)}, audit.Detail{Method: c.Method})
}

// fail settles a built-in call that had no effect.
func (t *thread) fail(c *call, code, message string) {
	t.settle(c, errorResult(failed, code, message), audit.Detail{Method: c.Method, Reason: code})
}
