package session

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/risk"
)

// thread is the recent part of a stored conversation, with the changes that are not saved yet.
type thread struct {
	id         uuid.UUID
	key, title string
	// stamp is 0 for a thread that is not stored.
	stamp      int64
	run        int64
	leaseUntil time.Time
	length     int32
	turnStart  int32
	pageLoads  int32
	// appVersion is the app's version when the thread was read.
	appVersion int64
	state

	messages []message
	calls    []call
	// partial means that older messages, or the ends of large results, were not read.
	partial bool
	// storedIDs are those of the input's message ids that the thread has, however old.
	storedIDs []string

	changes
}

// state is what a thread remembers between runs.
type state struct {
	Session pin  `json:"session,omitzero"`
	Turn    turn `json:"turn,omitzero"`
	// Locale is the language of fixed sentences.
	Locale string `json:"locale,omitempty"`
	// OfferSum tells whether an offer differs from the one before.
	OfferSum uint64 `json:"offerSum,omitzero"`
	// Doubtful holds the fingerprints of calls that may have happened.
	Doubtful []string `json:"doubtful,omitempty"`
}

// pin is a session: the revision that it holds to, and what tells when it is over.
type pin struct {
	Revision        int32     `json:"revision"`
	RegistryVersion int32     `json:"registryVersion"`
	PageLoads       int32     `json:"pageLoads"`
	ActiveAt        time.Time `json:"activeAt"`
}

type turn struct {
	Page      Page      `json:"page,omitzero"`
	StartedAt time.Time `json:"startedAt"`
	// Requests counts model requests since the person last acted.
	Requests int `json:"requests,omitzero"`
	// Spoken means that the person last spoke, and did not type.
	Spoken bool `json:"spoken,omitzero"`
	// Over means that the model is not asked again in this turn.
	Over bool `json:"over,omitzero"`
}

// changes are what the next save writes, and what the client is then shown.
type changes struct {
	unsavedMessages int
	events          []audit.Event
	samples         []usage.Sample
	shown           []Entry
	// tokens are those that the model has just used, and needsBudget means that it is about to be asked again.
	tokens      int64
	needsBudget bool
	spendsTurn  bool
	// yes is how the person has just agreed to the open card, for the gate to weigh.
	yes risk.Method
}

type role string

const (
	fromUser  role = "user"
	fromModel role = "model"
	// The model never sees the roles below.
	answerToCard  role = "answer"
	fixedSentence role = "sentence"
	cardShown     role = "card"
	callShown     role = "call"
)

type message struct {
	Role   role   `json:"role"`
	Text   string `json:"text,omitempty"`
	Spoken bool   `json:"spoken,omitzero"`
	// Call is the id of the call that a card or call message shows.
	Call    string        `json:"call,omitempty"`
	Replay  *model.Replay `json:"replay,omitempty"`
	Request *ModelRequest `json:"request,omitempty"`

	id       string
	position int32
	at       time.Time
}

// clone returns a copy to work on, which can be thrown away if it cannot be saved.
// Everything but the calls is only ever appended to.
func (t *thread) clone() *thread {
	clone := *t
	clone.calls = slices.Clone(t.calls)
	return &clone
}

func (t *thread) busy() bool { return t.run != 0 }

// add appends a message, and returns it as stored.
func (t *thread) add(m message) message {
	if m.id == "" {
		m.id = newID("msg_")
	}
	m.position = t.length
	t.length++
	t.unsavedMessages++
	t.messages = append(t.messages, m)
	return m
}

// show appends a message that the client has yet to see.
func (t *thread) show(m message, about *call) {
	if entry, visible := t.add(m).entry(about); visible {
		t.shown = append(t.shown, entry)
	}
}

func (t *thread) say(s sentence) { t.show(message{Role: fixedSentence, Text: s.in(t.Locale)}, nil) }

func (t *thread) findCall(match func(*call) bool) *call {
	for i := range t.calls {
		if match(&t.calls[i]) {
			return &t.calls[i]
		}
	}
	return nil
}

// nextCall returns the first call that has no result. Calls pass the gate in order, so only this
// one can be waiting or running.
func (t *thread) nextCall() *call {
	return t.findCall(func(c *call) bool { return !c.settled() })
}

func (t *thread) callThatIs(status status) *call {
	if c := t.nextCall(); c != nil && c.Status == status {
		return c
	}
	return nil
}
