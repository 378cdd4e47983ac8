package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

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
	// ModelID and ModelName are the call as the model knows it.
	ModelID   string `json:"modelId"`
	ModelName string `json:"modelName"`
	// Arguments are as the model wrote them until the gate freezes them.
	Arguments string `json:"arguments"`
	// Cut means that the model's reply broke off, so the arguments may be incomplete.
	Cut bool `json:"cut,omitzero"`
	// Shape is the action's kind and parameters when the call was proposed.
	Shape  string `json:"shape,omitempty"`
	Status status `json:"status"`
	Card   Card   `json:"card,omitzero"`

	// These are set when the call starts running.
	Method     risk.Method   `json:"method,omitempty"`
	Kind       registry.Kind `json:"kind,omitempty"`
	Idempotent bool          `json:"idempotent,omitzero"`

	reply, ordinal int32
	// result is JSON, or only its start when resultSize is greater than its length.
	result     string
	resultSize int
	unsaved    bool
}

// Card is what the person is shown when a call waits for them. The server writes all of it.
type Card struct {
	ID        string    `json:"id"`
	ExpiresAt time.Time `json:"expiresAt"`
	CardFace
}

// CardFace is the content of a card.
type CardFace struct {
	// Call is the id under which the call appears once it runs.
	Call    string           `json:"call"`
	Action  string           `json:"action"`
	Title   string           `json:"title"`
	Summary string           `json:"summary"`
	Risk    risk.Tier        `json:"risk"`
	Needs   risk.Outcome     `json:"needs"`
	Fields  []registry.Field `json:"fields"`
	Warning string           `json:"warning,omitempty"`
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
}

type resultError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func errorResult(status status, code, message string) result {
	return result{Status: status, Error: resultError{code, message}}
}

// settle gives a call its result.
func (t *thread) settle(c *call, result result, why audit.Detail) {
	c.result = string(store.Document(result))
	c.resultSize = len(c.result)
	t.move(c, result.Status, why)
}

// move is the only way in which a call changes status, so each change is audited and shown.
func (t *thread) move(c *call, to status, why audit.Detail) {
	from := c.Status
	c.Status, c.unsaved = to, true
	t.record(c, string(to), why)
	switch from {
	case waiting:
		t.shown = append(t.shown, c.cardResultEntry())
	case running:
		t.shown = append(t.shown, c.resultEntry())
	}
	if to == unknown && !c.Idempotent {
		t.Doubtful = append(t.Doubtful, c.fingerprint())
	}
}

func (t *thread) record(c *call, status string, detail audit.Detail) {
	detail.Revision = t.Session.Revision
	if detail.Arguments = jsontext.Value(c.Arguments); !detail.Arguments.IsValid() {
		detail.Arguments = store.Document(c.Arguments)
	}
	t.events = append(t.events, audit.Event{Type: audit.Call, Call: c.ID, Action: c.Action, Status: status, Detail: detail})
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }
