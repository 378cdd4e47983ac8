// Package thread is a conversation in memory: its messages, calls and turns, and each way in which they change.
//
// It is pure: no I/O and no clock. A change is applied to the thread and noted in its Changes, which
// package storage then saves. Nothing here decides whether a call may run.
package thread

import (
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
)

// Thread is the recent part of a stored conversation, with the changes that are not saved yet.
type Thread struct {
	ID uuid.UUID
	// Key is the client's id for the thread.
	Key, Title string
	// Shared means that several users speak in it. Reader is the sub of the user for whom it was read.
	Shared bool
	Reader string
	// Stamp changes with every save, and a save holds only if it names the current one. It is 0 for a thread that is not stored.
	Stamp int64
	// Run is the id of the run that holds the thread's lease until LeaseUntil, or 0.
	Run        int64
	LeaseUntil time.Time
	// Length counts all of the thread's messages, and PageLoads how often a page has loaded it.
	Length, PageLoads int32
	// AppVersion is the app's version when the thread was read.
	AppVersion int64
	// Org holds the settings of the thread's org, which are read with it. A save holds only if they are unchanged.
	Org *apps.Org
	State

	Messages []Message
	// Calls are ordered by their reply, and then by their place in it.
	Calls []Call
	// Partial means that older messages, or the ends of large results, were not read.
	Partial bool
	// StopsShort means that later messages were not read.
	StopsShort bool
	// Bytes is the size of what was read. ExceedsPage means that with all of each result, it is more than one page holds.
	Bytes       int
	ExceedsPage bool
	// StoredIDs are those of the input's message ids that the thread already has, however old.
	StoredIDs []string
	// Carried is set if the reading asked for it.
	Carried Carried

	Changes
}

// State is what a thread remembers between runs, besides its messages and calls.
type State struct {
	Session Session `json:"session,omitzero"`
	// Turn is the one in focus, which the gate and the model act on. Parked are other speakers' turns that are still open.
	Turn   Turn   `json:"turn,omitzero"`
	Parked []Turn `json:"parked,omitempty"`
	// Locale is the language of fixed sentences.
	Locale string `json:"locale,omitempty"`
	// FirstPage is nil until the model has been asked.
	FirstPage *FirstPage `json:"firstPage,omitzero"`
	// OfferSum is a checksum of the last offer, so that an offer is recorded only when it changes.
	OfferSum uint64 `json:"offerSum,omitzero"`
	// AccessSum does the same for the facts that the offer was decided on.
	AccessSum uint64 `json:"accessSum,omitzero"`
	// HasRead means that the model has been sent something that neither its speaker nor the app wrote.
	HasRead bool `json:"hasRead,omitzero"`
	// MayHaveHappened holds the fingerprints of calls whose outcome is unknown.
	MayHaveHappened []string `json:"doubtful,omitempty"`
	// Sensitive holds the thread's sensitive values, by the sub of the user whose they are.
	Sensitive map[string]mask.Values `json:"sensitive,omitempty"`
}

// Session pins a thread to one revision of the registry, so that the model's tools do not change under it.
type Session struct {
	Revision int32 `json:"revision"`
	// A new publish, new wording, a page load or a long pause ends the session.
	RegistryVersion int32     `json:"registryVersion"`
	Wording         int32     `json:"wording,omitzero"`
	PageLoads       int32     `json:"pageLoads"`
	ActiveAt        time.Time `json:"activeAt"`
}

// Changes are what the next save writes, and what clients are then shown.
type Changes struct {
	// NewMessages counts the messages at the end of the thread that are not saved.
	NewMessages int
	Events      []audit.Event
	Samples     []usage.Sample
	Shown       []Entry
	// Restarted are the calls that have begun again, as they were when their attempts ended.
	Restarted []Call
	// Writes are rows of other tables that are saved with the thread or not at all.
	Writes []store.Write
	// NewSensitive are the values that the thread has just learnt to be sensitive, and Carriers what its calls have just stored outside it.
	NewSensitive mask.Values
	Carriers     []Carrier
	// Tokens are those that the model has just used.
	Tokens int64
	// NeedsBudget refuses the save if the token budget is spent, and SpendsTurn if the user is past their rate of turns.
	NeedsBudget, SpendsTurn bool
}

// Clone returns a copy to work on, which can be thrown away if it cannot be saved.
// Only the calls are copied, since everything else is appended to or replaced, and never changed in place.
func (t *Thread) Clone() *Thread {
	clone := *t
	clone.Calls = slices.Clone(t.Calls)
	return &clone
}

// Busy reports whether a run holds the thread.
func (t *Thread) Busy() bool { return t.Run != 0 }

// Add appends a message that the client already has, or must not see.
func (t *Thread) Add(m Message) Message {
	if m.ID == "" {
		m.ID = id.New("msg_")
	}
	m.Position = t.Length
	t.Length++
	t.NewMessages++
	t.Messages = append(t.Messages, m)
	return m
}

// show appends a message that the client has yet to see. The call is the one that the message is about, if any.
func (t *Thread) show(m Message, about *Call) {
	if entry, visible := t.entry(t.Add(m), about); visible {
		t.Shown = append(t.Shown, entry)
	}
}

// Say tells the person one of the server's fixed sentences.
func (t *Thread) Say(key sentence.Key) { t.Tell(key.In(t.Locale)) }

// Tell is Say for a text that is already in the person's language.
func (t *Thread) Tell(text string) { t.show(Message{Role: FixedSentence, Text: text}, nil) }

// FindCall returns the first call that matches, or nil.
func (t *Thread) FindCall(match func(*Call) bool) *Call {
	for i := range t.Calls {
		if match(&t.Calls[i]) {
			return &t.Calls[i]
		}
	}
	return nil
}

// CallsSince returns the calls of the messages from a position on.
func (t *Thread) CallsSince(position int32) []Call { return t.Calls[t.firstCallAt(position):] }

// CallsOf returns the calls that the message at a position proposed.
func (t *Thread) CallsOf(reply int32) []Call {
	return t.Calls[t.firstCallAt(reply):t.firstCallAt(reply+1)]
}

func (t *Thread) firstCallAt(position int32) int {
	// slices.BinarySearchFunc would copy each call that it looks at, and a call is large.
	return sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Reply >= position })
}

// NextCall returns the first call of the scope in focus that holds its turn, or nil.
// Calls pass the gate in order, so no other call of that scope can be waiting, or running unless this one is.
func (t *Thread) NextCall() *Call {
	calls := t.CallsSince(t.Scope())
	for i := range calls {
		if c := &calls[i]; c.Turn == t.Turn.Start && c.HoldsTurn() {
			return c
		}
	}
	return nil
}

// RunningCalls returns the calls of the scope in focus that are running. There are several only if they are reads that go together.
// While an approver's run holds the thread, it returns only the call that they approved.
func (t *Thread) RunningCalls() (running []*Call) {
	if approved := t.FindCall((*Call).runsByApproval); approved != nil {
		return []*Call{approved}
	}
	calls := t.CallsSince(t.Scope())
	for i := range calls {
		if c := &calls[i]; c.Turn == t.Turn.Start && c.Status == Running {
			running = append(running, c)
		}
	}
	return running
}

// WaitingCalls returns the calls whose cards are open. Each open turn has one at most.
func (t *Thread) WaitingCalls() (waiting []*Call) {
	calls := t.CallsSince(t.OldestOpenStart())
	for i := range calls {
		if calls[i].Status == Waiting {
			waiting = append(waiting, &calls[i])
		}
	}
	return waiting
}

// OpenCards returns the cards that are open, with the reader's own first.
func (t *Thread) OpenCards() (cards []*card.Card) {
	for _, c := range t.WaitingCalls() {
		if c.Speaker == t.Reader {
			cards = slices.Insert(cards, 0, t.CardOf(c))
		} else {
			cards = append(cards, t.CardOf(c))
		}
	}
	return cards
}
