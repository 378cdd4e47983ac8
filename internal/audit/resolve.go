package audit

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// MaxNoteLength bounds the note of a resolution, in characters.
const MaxNoteLength = 1000

const statusUnknown, statusWithdrawn = "unknown", "withdrawn"

var errNotUnresolved = fault.New(fault.Conflict, "not_unresolved",
	"This is not an unresolved call. A colleague may have resolved it, or its outcome may have arrived. List the unknown calls again.")

// Resolve records what a person found out about the unknown call that has this event, and takes
// it off the list. It changes nothing in the call's thread.
func Resolve(ctx context.Context, db *store.DB, app string, event int64, by, note string, now time.Time) error {
	note = strings.TrimSpace(note)
	if note == "" || utf8.RuneCountInString(note) > MaxNoteLength {
		return fault.New(fault.Invalid, "note_invalid", "Say what became of the call, in a note of 1 to %d characters.", MaxNoteLength)
	}
	return pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
		q := db.WithTx(tx)
		rows, err := q.AuditPick(ctx, store.AuditPickParams{AppID: app, Ids: []int64{event}, LastOfCall: true, Most: 1})
		if err != nil {
			return err
		} else if len(rows) == 0 {
			return errNotUnresolved
		}
		call := rows[0]
		// Of two people who resolve a call at once, one deletes its term.
		deleted, err := q.AuditDeleteTerm(ctx, store.AuditDeleteTermParams{AppID: app, Word: unresolvedTerm, At: call.At, ID: call.ID})
		if err != nil {
			return err
		} else if deleted == 0 {
			return errNotUnresolved
		}
		return Record(ctx, app, Event{
			At: now, Type: Resolution, Actor: by, Org: call.Org, Thread: call.Thread, Conversation: call.Conversation,
			Call: call.CallID, Action: call.Action, Status: "resolved", Detail: Detail{Reason: note},
		})(q)
	})
}
