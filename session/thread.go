package session

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
)

// thread is the recent part of a stored conversation, with the changes that are not saved yet.
type thread struct {
	id         uuid.UUID
	key, title string
	// shared means that several users speak in it. reader is the sub of the one for whom it was read.
	shared bool
	reader string
	// stamp is 0 for a thread that is not stored.
	stamp      int64
	run        int64
	leaseUntil time.Time
	length     int32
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
	Session pin `json:"session,omitzero"`
	// Turn is the one in focus, and Parked are other speakers' that wait for them.
	Turn   turn   `json:"turn,omitzero"`
	Parked []turn `json:"parked,omitempty"`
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
	answer      answered
	// writes are other rows that stand or fall with the save, and granted the grants among them.
	writes  []func(context.Context) store.Step
	granted []grants.Grant
}

func (t *thread) write(step func(context.Context) store.Step) { t.writes = append(t.writes, step) }

type role string

const (
	fromUser  role = "user"
	fromModel role = "model"
	// directCall proposes a call of the person's own, and handedTask starts a task.
	directCall role = "direct"
	handedTask role = "task"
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
	// From is set for a person's message in a shared thread.
	From *From `json:"from,omitzero"`
	// Routine marks the instruction of a routine, which the person did not send just now.
	Routine bool `json:"routine,omitzero"`
	// Scope is the turn or task that a reply belongs to. Nested means that it is a task.
	Scope     int32  `json:"scope,omitzero"`
	Nested    bool   `json:"nested,omitzero"`
	Assistant string `json:"assistant,omitempty"`
	// Call is the id of the call that a card or call message shows.
	Call    string        `json:"call,omitempty"`
	Replay  *model.Replay `json:"replay,omitempty"`
	Request *ModelRequest `json:"request,omitempty"`

	id       string
	position int32
	at       time.Time
}

// From is who wrote a message, as the server knew them then.
type From struct {
	Sub  string `json:"sub"`
	Name string `json:"name,omitempty"`
	Tier string `json:"tier,omitempty"`
}

// clone returns a copy to work on, which can be thrown away if it cannot be saved.
// Everything but the calls is only ever appended to or replaced.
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
	if entry, visible := t.entry(t.add(m), about); visible {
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

// callsSince returns the calls of the messages from a position on.
func (t *thread) callsSince(position int32) []call {
	from, _ := slices.BinarySearchFunc(t.calls, position, func(c call, position int32) int { return int(c.reply - position) })
	return t.calls[from:]
}

// nextCall returns the first call of the scope in focus that has no result. Calls pass the gate
// in order, so only this one can be waiting or running.
func (t *thread) nextCall() *call {
	calls := t.callsSince(t.scope())
	for i := range calls {
		if c := &calls[i]; c.Turn == t.Turn.Start && !c.settled() {
			return c
		}
	}
	return nil
}

// cards returns the calls that wait for someone: one at most for each open turn.
func (t *thread) cards() (cards []*call) {
	calls := t.callsSince(t.oldestOpenStart())
	for i := range calls {
		if calls[i].Status == waiting {
			cards = append(cards, &calls[i])
		}
	}
	return cards
}

// startsTurn reports whether a person's message is among those that began the turn in focus.
func (t *thread) startsTurn(m message) bool {
	return m.position >= t.Turn.Start && (m.From == nil || m.From.Sub == t.Turn.Speaker.Sub)
}

func (t *thread) callThatIs(status status) *call {
	if c := t.nextCall(); c != nil && c.Status == status {
		return c
	}
	return nil
}
