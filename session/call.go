package session

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// maxNameBytes bounds what is kept of a name that the model invented.
const maxNameBytes = 128

// status is where a call stands:
//
//	proposed -> denied | invalid | withdrawn
//	         -> waiting -> declined | withdrawn | expired | stale | denied
//	         -> (waiting ->) running -> succeeded | failed | unknown
type status string

const (
	proposed  status = "proposed"
	waiting   status = "waiting"
	running   status = "running"
	denied    status = "denied"
	invalid   status = "invalid"
	withdrawn status = "withdrawn"
	declined  status = "declined"
	expired   status = "expired"
	stale     status = "stale"
	succeeded status = "succeeded"
	failed    status = "failed"
	unknown   status = "unknown"
)

// call is one proposed use of an action.
type call struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	// Turn is the start of the turn that proposed it, whose speaker and assistant follow.
	Turn      int32  `json:"turn,omitzero"`
	Speaker   string `json:"speaker"`
	Assistant string `json:"assistant,omitempty"`
	// ModelID and ModelName are the call as the model knows it.
	ModelID   string `json:"modelId"`
	ModelName string `json:"modelName"`
	// Arguments are as the model wrote them until the gate freezes them.
	Arguments string `json:"arguments"`
	Mask      mask   `json:"mask,omitzero"`
	// Cut means that the model's reply broke off, so the arguments may be incomplete.
	Cut bool `json:"cut,omitzero"`
	// Shape is the action's kind and parameters when the call was proposed.
	Shape  string `json:"shape,omitempty"`
	Status status `json:"status"`
	Card   Card   `json:"card,omitzero"`
	// Previewed means that the backend was asked what the call would do, and Preview is its answer.
	Previewed bool           `json:"previewed,omitzero"`
	Preview   jsontext.Value `json:"preview,omitzero"`
	// Repeats is the id of the card that the person asked again with this call, and RepeatNeeds what that needed.
	Repeats     string       `json:"repeats,omitempty"`
	RepeatNeeds risk.Outcome `json:"repeatNeeds,omitzero"`
	// Direct means that the person proposed it, and Undoes is the call whose inverse it is.
	Direct bool   `json:"direct,omitzero"`
	Undoes string `json:"undoes,omitempty"`
	// Sent is the fingerprint of a direct call as it came, which tells a repeat from another call under its id.
	Sent string `json:"sent,omitempty"`
	// Choice is the answer to a question.
	Choice string `json:"choice,omitempty"`
	// DelegatedShape is that of the action which a delegation's card described.
	DelegatedShape string `json:"delegatedShape,omitempty"`

	// These are set when the call starts running.
	Method     risk.Method   `json:"method,omitempty"`
	Kind       registry.Kind `json:"kind,omitempty"`
	Idempotent bool          `json:"idempotent,omitzero"`
	// By is the user whose token it runs with.
	By         string            `json:"by,omitempty"`
	Title      string            `json:"title,omitempty"`
	Summary    string            `json:"summary,omitempty"`
	Grant      string            `json:"grant,omitempty"`
	Provenance *audit.Provenance `json:"provenance,omitzero"`

	Undo *Undo `json:"undo,omitzero"`

	reply, ordinal int32
	// result is JSON, or only its start when resultSize is greater than its length.
	result     string
	resultSize int
	unsaved    bool
	// undelegated says why the person's delegation of the action did not spare this call its card.
	undelegated string
}

func (c *call) settled() bool { return !c.unstarted() && c.Status != running }

func (c *call) unstarted() bool { return c.Status == proposed || c.Status == waiting }

func (c *call) started() bool { return c.Method != "" }

func (c *call) hasCard() bool { return c.Card.ID != "" }

// fingerprint is the same for calls of one action with the same frozen arguments.
func (c *call) fingerprint() string {
	sum := sha256.Sum256([]byte(c.Action + "\x00" + c.Arguments))
	return hex.EncodeToString(sum[:16])
}

// result is the one answer that a call gets.
type result struct {
	Status status         `json:"status"`
	Result jsontext.Value `json:"result,omitzero"`
	Error  resultError    `json:"error,omitzero"`
	// UndoUntil is set if the person can undo the call.
	UndoUntil time.Time `json:"undoUntil,omitzero"`
	// UndoBy is who can, in a shared thread.
	UndoBy string `json:"undoBy,omitempty"`
	// Undoes is the call that this one is the inverse of.
	Undoes string `json:"undoes,omitempty"`
}

type resultError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func errorResult(status status, code, message string) result {
	return result{Status: status, Error: resultError{code, message}}
}

// propose adds a reply and its calls to the scope in focus, for the gate.
func (r *run) propose(t *thread, reply message, calls ...call) {
	reply.Scope, reply.Nested, reply.Assistant = t.scope(), len(t.Turn.Tasks) > 0, t.assistants()[len(t.Turn.Tasks)]
	for i, c := range calls {
		live, pinned := r.actions(t, c.ModelName)
		c.hideSensitive(live, pinned)
		if pinned != nil {
			c.Action, c.Shape = pinned.Name, cmp.Or(c.Shape, pinned.Shape)
		} else {
			c.Action = registry.Visible(cutText(c.ModelName, maxNameBytes))
		}
		c.ID, c.Status, c.Turn, c.Speaker, c.Assistant = newID("call_"), proposed, t.Turn.Start, t.Turn.Speaker.Sub, t.Turn.Assistant
		c.reply, c.ordinal, c.unsaved = t.length, int32(i), true
		t.calls = append(t.calls, c)
	}
	t.show(reply, nil)
}

// settle gives a call its result.
func (t *thread) settle(c *call, result result, why audit.Detail) {
	result.Undoes = c.Undoes
	c.result = string(store.Document(result))
	c.resultSize = len(c.result)
	t.move(c, result.Status, why)
}

// move is the only way in which a call changes status, so each change is audited and shown.
func (t *thread) move(c *call, to status, why audit.Detail) {
	from := c.Status
	c.Status, c.unsaved = to, true
	t.record(c, string(to), why)
	t.countCall(c, why)
	switch from {
	case waiting:
		t.shown = append(t.shown, c.cardResultEntry())
		t.samples = append(t.samples, usage.Sample{Metric: usage.Card, Action: c.Action, Status: c.cardOutcome()})
	case running:
		if !t.hides(c) {
			t.shown = append(t.shown, c.resultEntry())
		}
	}
	if to == unknown && !c.Idempotent {
		t.Doubtful = append(t.Doubtful, c.fingerprint())
	}
}

func (t *thread) countCall(c *call, why audit.Detail) {
	sample := usage.Sample{Metric: usage.Call, Status: string(c.Status)}
	if c.Shape != "" {
		sample.Action = c.Action
	}
	if why.Delivery != nil {
		sample.Amount = why.Delivery.Milliseconds
	}
	t.samples = append(t.samples, sample)
}

func (t *thread) record(c *call, status string, detail audit.Detail) {
	detail.Revision = t.Session.Revision
	detail.Arguments, detail.Explanation = c.auditedArguments(), c.Mask.Values.in(detail.Explanation)
	detail.Assistant, detail.Grant, detail.Provenance, detail.Direct, detail.Undoes = c.Assistant, c.Grant, c.Provenance, c.Direct, c.Undoes
	event := audit.Event{Type: audit.Call, Actor: cmp.Or(c.By, c.Speaker), Call: c.ID, Action: c.Action, Status: status, Detail: detail}
	if !c.started() && detail.Method != "" {
		// It was answered, by whoever is here.
		event.Actor = t.reader
	}
	t.events = append(t.events, event)
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }
