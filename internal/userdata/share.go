package userdata

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
)

// erasedText stands for a message that was erased from a shared thread.
const erasedText = "[erased]"

// document is a stored message, call or thread state. Erasure lists the fields to keep and not those to remove, so
// that a field which is added later is erased by default.
type document map[string]jsontext.Value

var erasedUser = store.Document(User{Sub: audit.Erased})

// documentOf returns an empty document for anything that is not a JSON object.
func documentOf(stored []byte) document {
	d := document{}
	_ = json.Unmarshal(stored, &d)
	return d
}

// field returns the zero value if the document lacks the field.
func field[T any](d document, name string) (value T) {
	_ = json.Unmarshal(d[name], &value)
	return value
}

func (d document) only(names ...string) document {
	kept := document{}
	for _, name := range names {
		if d[name] != nil {
			kept[name] = d[name]
		}
	}
	return kept
}

// eraseShare takes the user's part out of a shared thread: their messages, and the replies, calls and feedback of their turns.
func (r Request) eraseShare(ctx context.Context, q *store.Queries, thread uuid.UUID, state []byte, erasure *Erasure) error {
	theirCalls, err := r.eraseCalls(ctx, q, thread)
	if err != nil {
		return err
	}
	erased, err := r.eraseMessages(ctx, q, thread, theirCalls)
	if err != nil {
		return err
	}
	if len(erased) > 0 {
		erasure.SharedThreads++
	}
	remembered := documentOf(state)
	// This checksum may stand for a record that was just erased.
	delete(remembered, "accessSum")
	if turn := documentOf(remembered["turn"]); field[User](turn, "speaker").Sub == r.Sub {
		turn = turn.only("start", "startedAt", "assistant", "over")
		turn["speaker"] = erasedUser
		remembered["turn"] = store.Document(turn)
	}
	return q.UserRewriteThread(ctx, store.UserRewriteThreadParams{
		ID: thread, Stamp: rand.Int64() | 1, State: store.Document(remembered), Retitle: erased[0], Title: erasedText,
	})
}

// eraseCalls erases the calls made in the user's turns, and returns their ids. From a call of someone else's that
// the user answered, it removes only their name.
func (r Request) eraseCalls(ctx context.Context, q *store.Queries, thread uuid.UUID) (map[string]bool, error) {
	rows, err := q.UserListCalls(ctx, thread)
	theirs := map[string]bool{}
	for _, row := range rows {
		call := documentOf(row.Body)
		proposed, approved := field[string](call, "speaker") == r.Sub, field[string](call, "by") == r.Sub
		if proposed {
			theirs[field[string](call, "id")] = true
			call = call.only("id", "action", "turn", "assistant", "modelId", "modelName", "status", "method", "kind", "by", "direct")
			call["speaker"], call["arguments"] = store.Document(audit.Erased), store.Document("{}")
			if row.Face != nil {
				face := store.Document(documentOf(row.Face).only("call", "action", "title", "risk", "needs"))
				err = errors.Join(err, q.UserRewriteCard(ctx, store.UserRewriteCardParams{ThreadID: thread, Reply: row.Reply, Ordinal: row.Ordinal, Sub: audit.Erased, Face: face}))
			}
			row.Result = string(store.Document(call.only("status")))
		}
		if approved {
			call["by"] = store.Document(audit.Erased)
		}
		answered := field[User](call, "answeredBy").Sub == r.Sub
		if answered {
			call["answeredBy"] = erasedUser
			if result := documentOf([]byte(row.Result)); result["answeredBy"] != nil {
				result["answeredBy"] = store.Document(audit.Erased)
				row.Result = string(store.Document(result))
			}
		}
		if proposed || approved || answered {
			err = errors.Join(err, q.CallSave(ctx, store.CallSaveParams{ThreadID: thread, Reply: row.Reply, Ordinal: row.Ordinal, Body: store.Document(call), Result: row.Result}))
		}
	}
	return theirs, err
}

// eraseMessages erases the user's messages and the replies to them, and returns their positions. A reply's scope
// field holds the position of the message or task that it answers.
func (r Request) eraseMessages(ctx context.Context, q *store.Queries, thread uuid.UUID, theirCalls map[string]bool) (map[int32]bool, error) {
	rows, err := q.UserListMessages(ctx, thread)
	erased := map[int32]bool{}
	var lastCall string
	for _, row := range rows {
		message := documentOf(row.Body)
		switch field[string](message, "role") {
		case "call":
			lastCall = field[string](message, "call")
			continue
		case "task":
			if !theirCalls[lastCall] {
				continue
			}
		case "model":
			if !erased[field[int32](message, "scope")] {
				continue
			}
		default:
			if field[User](message, "from").Sub != r.Sub {
				continue
			}
		}
		kept := message.only("role", "scope", "nested", "assistant", "request")
		if message["text"] != nil {
			kept["text"] = store.Document(erasedText)
		}
		if message["from"] != nil {
			kept["from"] = erasedUser
		}
		erased[row.Position] = true
		err = errors.Join(err, q.UserRewriteMessage(ctx, store.UserRewriteMessageParams{ThreadID: thread, Position: row.Position, Body: store.Document(kept)}))
	}
	return erased, err
}
