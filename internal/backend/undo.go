package backend

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
)

const (
	maxUndoSeconds = 7 * 24 * 60 * 60
	maxUndoBytes   = 64 << 10
)

// readUndo returns nil for one that is malformed: the call itself has succeeded all the same.
func readUndo(text jsontext.Value) *delivery.Undo {
	undo := delivery.Undo{Arguments: jsontext.Value("{}")}
	if len(text) > maxUndoBytes || json.Unmarshal(text, &undo) != nil || undo.Action == "" || undo.Seconds <= 0 {
		return nil
	}
	undo.Seconds = min(undo.Seconds, maxUndoSeconds)
	return &undo
}
