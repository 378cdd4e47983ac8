package sayso

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// WithUndo has a result show an Undo button. The model gets the result alone.
func WithUndo(result any, undo Undo) Undoable { return Undoable{result, undo} }

func (u Undo) encode() (jsontext.Value, error) {
	if u.Action == "" || u.Within < time.Second {
		return nil, errors.New("it needs an Action, and a Within of a second or more")
	}
	return json.Marshal(struct {
		Action    string `json:"action"`
		Arguments any    `json:"arguments,omitzero"`
		Seconds   int64  `json:"seconds"`
	}{u.Action, u.Arguments, int64(u.Within / time.Second)}, json.Deterministic(true))
}
