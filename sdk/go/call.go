package sayso

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/risk"
)

// User is whoever a user token names. Sub, their id in the app, is required; Org, Name,
// Permissions, Context (JSON, for the model), Level, Roles, SharedThreads and ExpiresAt are optional.
type User = identity.User

// Method is how a person confirmed a call.
type Method = risk.Method

// The methods of confirmation.
const (
	Unconfirmed = risk.Unconfirmed
	Typed       = risk.Typed
	Spoken      = risk.Spoken
	Tapped      = risk.Tapped
	// ByGrant had no card: a delegation or a step-up of the user's covered it.
	ByGrant = risk.ByGrant
)

// Confirmation is Sayso's word on how a call was confirmed.
type Confirmation struct {
	Method Method `json:"method"`
	// By is the sub of the user who confirmed, if anyone did.
	By string `json:"by"`
}

// Call is one verified use of an action.
type Call struct {
	// ID is the same in every delivery of a call, so it suits as an idempotency key.
	ID     string
	Thread string
	Action string
	// Arguments are a JSON object, which a model wrote.
	Arguments []byte
	// User comes from the token, which this program has verified itself.
	User         User
	Confirmation Confirmation

	// previewing marks a request for the call's preview, and preview is an earlier answer to one.
	previewing bool
	preview    jsontext.Value
}

// Require returns a Refusal unless the user has every one of the permissions.
func (c *Call) Require(permissions ...string) error {
	policy := risk.Policy{Settings: risk.Settings{Enabled: true}, Permissions: permissions}
	if risk.Decide(&policy, risk.Actor{Permissions: c.User.Permissions}).Outcome == risk.Deny {
		return errForbidden
	}
	return nil
}

var errForbidden = refuse(http.StatusForbidden, "missing_permission", "The user lacks a permission that the backend requires for this action.")

// The types of message.
const (
	callMessage    = "action.call"
	previewMessage = "action.preview"
	pingMessage    = "ping"
	tokenMessage   = "token.request"
)

// message is a request as Sayso sends it.
type message struct {
	Type         string         `json:"type"`
	ID           string         `json:"id"`
	App          string         `json:"app"`
	Thread       string         `json:"thread"`
	Action       string         `json:"action"`
	Arguments    jsontext.Value `json:"arguments"`
	UserToken    string         `json:"userToken"`
	AcceptedAt   time.Time      `json:"acceptedAt"`
	Confirmation Confirmation   `json:"confirmation"`
	Preview      jsontext.Value `json:"preview"`

	// A request for a token has these in place of a call's fields.
	Sub     string `json:"sub"`
	Org     string `json:"org"`
	Routine string `json:"routine"`
}

// wellFormed reports whether the message is of a known type, and was signed under its own id.
func (m *message) wellFormed(webhookID string) bool {
	if m.Type == previewMessage {
		return webhookID == m.ID+"_preview"
	}
	return (m.Type == callMessage || m.Type == pingMessage || m.Type == tokenMessage && m.Sub != "") && webhookID == m.ID
}
