package sayso

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
)

// Undo is the call that reverses another. The user runs it with one press, and it passes every check.
type Undo struct {
	Action string
	// Arguments is anything that encodes as a JSON object, or nil for none.
	Arguments any
	// Within is how long it is offered, in whole seconds and for 7 days at most.
	Within time.Duration
}

// Undoable is a result with its Undo. A handler returns one from WithUndo.
type Undoable struct {
	result any
	undo   Undo
}

// WithUndo adds an Undo button to a result. The model gets only the result.
func WithUndo(result any, undo Undo) Undoable { return Undoable{result, undo} }

func (u Undo) encode() (jsontext.Value, error) {
	if u.Action == "" || u.Within < time.Second {
		return nil, errors.New("it needs an Action, and a Within of a second or more")
	}
	undo := delivery.Undo{Action: u.Action, Seconds: int(u.Within / time.Second)}
	if u.Arguments != nil {
		var err error
		if undo.Arguments, err = json.Marshal(u.Arguments, json.Deterministic(true)); err != nil {
			return nil, err
		}
	}
	return json.Marshal(undo)
}
