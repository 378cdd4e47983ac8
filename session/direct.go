package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/jsondepth"
)

// DirectCall is an action that the person runs themselves, with no model.
type DirectCall struct {
	// ID makes a repeat of the request harmless.
	ID        string         `json:"id"`
	Action    string         `json:"action"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

func (d *DirectCall) proposed() call {
	c := call{Action: d.Action, Arguments: cmp.Or(string(jsondepth.Flatten(d.Arguments)), "{}"), Direct: true}
	c.Sent = c.fingerprint()
	return c
}

// Undo is the inverse of a call, as its backend named it.
type Undo struct {
	Action    string         `json:"action"`
	Arguments jsontext.Value `json:"arguments"`
	ExpiresAt time.Time      `json:"expiresAt"`
}

// ownCall is a call that the person proposes: a direct one, an undo, a card asked again, or their daily brief.
type ownCall struct {
	call
	messageID string
}

var errNoUndo = fault.New(fault.Conflict, "undo_unavailable", "That can no longer be undone here.")

// ownCall returns the call that an input proposes, or nil if it proposes none or repeats itself.
func (r *run) ownCall(t *thread, in Input) (*ownCall, error) {
	sub := r.caller.User.Sub
	switch {
	case in.Call != nil && !slices.Contains(t.storedIDs, in.Call.ID):
		return &ownCall{in.Call.proposed(), in.Call.ID}, nil
	case in.Undo != "":
		done := t.findCall(func(c *call) bool { return c.ID == in.Undo && c.By == sub && c.Undo != nil })
		if t.undoing(in.Undo) != nil {
			return nil, nil
		} else if done == nil || r.service.config.Now().After(done.Undo.ExpiresAt) {
			return nil, errNoUndo
		}
		return &ownCall{call: call{Action: done.Undo.Action, Arguments: string(done.Undo.Arguments), Direct: true, Undoes: done.ID}}, nil
	case in.Brief:
		if !r.caller.App.Live.HasBrief() || t.shared || t.focusOn(sub) {
			// It must not withdraw a card that waits.
			return nil, errBriefNotDue
		}
		return &ownCall{call: call{Action: briefName, Arguments: "{}", Assistant: in.Assistant}}, nil
	case in.AskAgain != "" && t.findCall(func(c *call) bool { return c.Repeats == in.AskAgain }) == nil:
		again := t.findCall(func(c *call) bool {
			return c.Card.ID == in.AskAgain && c.Speaker == sub && c.Undoes == "" && (c.Status == withdrawn || c.Status == expired)
		})
		if again != nil {
			return &ownCall{call: call{
				Action: again.Action, Arguments: again.Arguments, Shape: again.Shape, Direct: again.Direct, Assistant: again.Assistant,
				Repeats: again.Card.ID, RepeatNeeds: again.Card.Needs,
			}}, nil
		}
	}
	return nil, nil
}

// undoing returns the call that undoes another, unless each so far has surely had no effect.
func (t *thread) undoing(id string) *call {
	return t.findCall(func(c *call) bool {
		return c.Undoes == id && (!c.settled() || c.Status == succeeded || c.Status == unknown)
	})
}

func (own *ownCall) propose(r *run, t *thread) {
	t.Turn.Direct, t.Turn.Over, t.Turn.Assistant = own.Direct, own.Direct, own.Assistant
	m := message{id: own.messageID, Role: fromModel}
	if own.Direct {
		if m.Role = directCall; t.shared {
			m.From = r.from()
		}
	}
	if own.Action == briefName && !own.Direct {
		m.Role, m.Routine = directCall, true
		r.claimBriefDay(t)
	}
	own.ModelName = own.Action
	r.propose(t, m, own.call)
}

// CallState is how a direct call stands when its run has ended.
type CallState struct {
	ID        string         `json:"id"`
	Thread    string         `json:"thread"`
	Status    string         `json:"status" enum:"waiting,running,withdrawn,declined,expired,stale,succeeded,failed,unknown"`
	Result    jsontext.Value `json:"result,omitzero"`
	Error     *resultError   `json:"error,omitzero"`
	UndoUntil time.Time      `json:"undoUntil,omitzero"`
	// Card waits for an answer, which is given through the agent route.
	Card *Card `json:"card,omitempty"`
}

// Call runs an input's direct call or undo to its result or its card. A call that is denied or invalid is an error.
func (s *Service) Call(ctx context.Context, caller Caller, in Input) (CallState, error) {
	in.quiet = true
	end, err := s.complete(ctx, caller, in)
	if err != nil {
		return CallState{}, err
	}
	c, err := s.readOwnCall(ctx, caller, in, false)
	switch {
	case err != nil:
		return CallState{}, err
	case c == nil, in.Call != nil && c.Sent != in.Call.proposed().Sent:
		return CallState{}, fault.New(fault.Conflict, "call_id_taken", "This id was used for another call or a message, so nothing was done. Give the call a new one.")
	case c.Status == denied || c.Status == invalid:
		return CallState{}, c.refusal()
	case end.Failure != nil && c.Status == withdrawn:
		return CallState{}, end.Failure
	}
	state := CallState{ID: c.ID, Thread: in.Thread, Status: string(c.Status)}
	if c.Status == waiting {
		state.Card = &c.Card
	} else if c.settled() {
		err = json.Unmarshal([]byte(jsondepth.FlattenStored(c.result)), &state)
	}
	return state, err
}

// readOwnCall returns the call that an input proposed, or nil. Only a repeat of an old request, or a long result, needs the whole thread.
func (s *Service) readOwnCall(ctx context.Context, caller Caller, in Input, whole bool) (c *call, err error) {
	t, err := s.read(ctx, caller, reading{key: in.Thread, whole: whole})
	if err != nil {
		return nil, err
	}
	for i, candidate := range t.calls {
		proposal := t.messages[candidate.reply-t.messages[0].position]
		if in.Undo != "" && candidate.Undoes == in.Undo || in.Call != nil && proposal.id == in.Call.ID {
			c = &t.calls[i]
		}
	}
	if t.partial && !whole && (c == nil || len(c.result) < c.resultSize) {
		return s.readOwnCall(ctx, caller, in, true)
	}
	return c, nil
}

// refusal tells a person why their own call was denied or invalid, in the words that the model would get.
func (c *call) refusal() *fault.Error {
	var refused result
	_ = json.Unmarshal([]byte(c.result), &refused)
	if c.Status == denied {
		return &fault.Error{Kind: fault.NotFound, Code: refused.Error.Code, Detail: refused.Error.Message}
	}
	return &fault.Error{Kind: fault.Invalid, Code: refused.Error.Code, Detail: refused.Error.Message}
}

// complete accepts an input and waits for its run to end.
func (s *Service) complete(ctx context.Context, caller Caller, in Input) (*End, error) {
	stream, err := s.Accept(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return stream.finish(ctx)
}
