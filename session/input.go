package session

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/risk"
)

const (
	maxIDBytes         = 200
	maxMessageLength   = 32_000
	maxNewMessages     = 50
	maxPageContextSize = 256 << 10
)

// Caller is a user whose token has been verified, under one version of their app.
type Caller struct {
	App  *apps.App
	User *identity.User
	// Token goes to the backend with each call, and nowhere else.
	Token      string
	AcceptedAt time.Time

	// triedBy is set for the imagined user of a trial.
	triedBy string
	// simulated holds the results of a trial's calls, by action.
	simulated map[string]jsontext.Value
}

// threadID scopes a client's key for a thread to the caller. Their parts hold no NUL.
func (c Caller) threadID(key string) uuid.UUID {
	sum := sha256.Sum256([]byte(strings.Join([]string{c.App.ID, c.User.Org, c.ownerOf(key), c.triedBy, key}, "\x00")))
	return uuid.UUID(sum[:16])
}

// shares reports whether the caller's token makes a thread one that they share with their org.
func (c Caller) shares(key string) bool { return slices.Contains(c.User.SharedThreads, key) }

// ownerOf is empty for a shared thread, and no user's sub is.
func (c Caller) ownerOf(key string) string {
	if c.shares(key) {
		return ""
	}
	return c.User.Sub
}

// Input is all that a client may contribute to a thread.
type Input struct {
	Thread string
	// Messages are the person's latest words. Those that are blank or already stored are passed over.
	Messages []UserMessage
	// Spoken means that the messages are transcripts. Nothing in such an input is a tap.
	Spoken bool
	// Buttons holds what was pressed, by card id.
	Buttons map[string]Button
	// Grant is the reach of the step-up that comes with Approve, and Choice the answer that comes with Choose.
	Grant, Choice string
	// Results holds the results that the client has, by call id. Only that of a released client call is read.
	Results map[string]ClientResult
	// Held is the set of entry ids that the client has.
	Held map[string]bool
	// AskAgain is the id of a withdrawn or expired card, to propose its call anew.
	AskAgain string
	// Call is a direct call, and Undo the id of a call to undo.
	Call *DirectCall
	Undo string
	// Assistant names who a new turn is for, unless its words name another. Empty is the app's default.
	Assistant string
	// Routine is set if a schedule sends the message. No client can set it.
	Routine *RoutineTurn
	// Brief asks for the daily brief, which is refused unless it is due.
	Brief bool
	// Watch has an input with nothing new wait for what others do in the thread.
	Watch bool
	// quiet is for a caller that reads no entries.
	quiet bool
	Page  Page
}

// RoutineTurn is what a routine may do in one turn.
type RoutineTurn struct {
	ID      string   `json:"id"`
	Actions []string `json:"actions"`
}

// UserMessage is something that the person wrote.
type UserMessage struct{ ID, Text string }

func (m UserMessage) blank() bool { return strings.TrimSpace(m.Text) == "" }

// Button is what a client says was done to a card.
type Button int

// The buttons. Only Approve is a tap that lets a call run.
const (
	// Unclear answers nothing.
	Unclear Button = iota + 1
	Approve
	Decline
	// Dismiss declines, unless words come with it: then it only says which card they are about.
	Dismiss
	// Choose answers a question.
	Choose
)

func (b Button) pressed() bool { return b == Approve || b == Decline || b == Choose }

// ClientResult reads how a client action went. Clients send every past result with each input, and at most one is needed.
type ClientResult func() (value jsontext.Value, failure string)

// Page is what the person's page says of itself. It holds for a turn, and none of it is trusted.
type Page struct {
	// Actions names the client actions that the page can run.
	Actions  []string `json:"actions,omitempty"`
	Context  []Fact   `json:"context,omitempty"`
	TimeZone string   `json:"timeZone,omitempty"`
	Locale   string   `json:"-"`
}

// Fact is one piece of page context.
type Fact struct {
	Description string `json:"description"`
	Value       string `json:"value"`
}

// update takes whatever a later input of the same turn says anew.
func (p *Page) update(later Page) {
	if len(later.Actions) > 0 {
		p.Actions = later.Actions
	}
	if len(later.Context) > 0 {
		p.Context = later.Context
	}
}

// wordsMethod is how the input's words confirm a card.
func (in Input) wordsMethod() risk.Method {
	if in.Spoken {
		return risk.Spoken
	}
	return risk.Typed
}

func (in Input) messageIDs() []string {
	ids := make([]string, len(in.Messages))
	for i, message := range in.Messages {
		ids[i] = message.ID
	}
	if in.Call != nil {
		ids = append(ids, in.Call.ID)
	}
	return ids
}

func (in Input) check() error {
	if !validID(in.Thread) {
		return fault.New(fault.Invalid, "thread_id_invalid", "A thread's id is 1 to %d bytes with no control characters. A UUID will do.", maxIDBytes)
	}
	if in.Call != nil && (!validID(in.Call.ID) || len(in.Call.Arguments) > maxPageContextSize) {
		return fault.New(fault.Invalid, "call_invalid", "A direct call needs an id of 1 to %d bytes, such as a UUID, and arguments of %d KiB at most.", maxIDBytes, maxPageContextSize>>10)
	}
	for _, message := range in.Messages {
		if !validID(message.ID) {
			return fault.New(fault.Invalid, "message_id_invalid", "Each user message needs an id of 1 to %d bytes with no control characters. A UUID will do.", maxIDBytes)
		}
		if utf8.RuneCountInString(message.Text) > maxMessageLength {
			return fault.New(fault.TooLarge, "message_too_long", "A message holds %d characters at most. Shorten it, or send it in parts.", maxMessageLength)
		}
	}
	size := len(in.Page.TimeZone) + len(in.Page.Locale)
	for _, fact := range in.Page.Context {
		size += len(fact.Description) + len(fact.Value) + 1
	}
	for _, action := range in.Page.Actions {
		size += len(action) + 1
	}
	if size > maxPageContextSize {
		return fault.New(fault.TooLarge, "context_too_large", "The page's context is %d bytes and the limit is %d. Send less, and let an action fetch the rest.", size, maxPageContextSize)
	}
	return nil
}

func validID(id string) bool {
	return id != "" && len(id) <= maxIDBytes && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}
