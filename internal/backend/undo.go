package backend

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxUndoSeconds = 7 * 24 * 60 * 60
	maxUndoBytes   = 64 << 10
)

// Undo is a call that reverses another, and for how long it does.
type Undo struct {
	Action    string         `json:"action"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Seconds   int            `json:"seconds"`
}

// readUndo returns nil for one that is malformed: the call itself has succeeded all the same.
func readUndo(text jsontext.Value) *Undo {
	undo := Undo{Arguments: jsontext.Value("{}")}
	if len(text) > maxUndoBytes || json.Unmarshal(text, &undo) != nil || undo.Action == "" || undo.Seconds <= 0 {
		return nil
	}
	undo.Seconds = min(undo.Seconds, maxUndoSeconds)
	return &undo
}
