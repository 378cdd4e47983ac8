package session

import (
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// Entry is one thing in a thread that its person may see. Denied and invalid calls have none.
type Entry struct {
	Kind EntryKind
	ID   string
	// Text is the words of a message, or JSON: a card's face, a call's arguments, or a result.
	Text string
	// Call is the id of the card or call that the entry shows, or gives the result of.
	Call string
	// Action is set for a call, and for a card that is a question.
	Action string
	// Title is that of a call's action when the call started, if it had one.
	Title string
	// From is set for a person's message in a shared thread, and Routine for one that a schedule sent.
	From    *From
	Routine bool
	// Assistant is who wrote a reply, where there are assistants.
	Assistant string

	// unsettled marks a card or call that has no result yet.
	unsettled bool
	// cut marks a result of which only the start was read.
	cut bool
}

// EntryKind says what an entry shows.
type EntryKind int

// The kinds of entry.
const (
	UserEntry EntryKind = iota + 1
	// AssistantEntry is the model's text, or a fixed sentence.
	AssistantEntry
	CardEntry
	CallEntry
	// ResultEntry is how a card or a call ended.
	ResultEntry
)

// entries returns the thread as its person sees it, each result straight after its card or call.
func (t *thread) entries() []Entry {
	calls := make(map[string]*call, len(t.calls))
	for i := range t.calls {
		calls[t.calls[i].ID] = &t.calls[i]
	}
	entries := make([]Entry, 0, len(t.messages)+len(t.calls))
	for _, m := range t.messages {
		c := calls[m.Call]
		entry, visible := t.entry(m, c)
		if !visible {
			continue
		}
		entries = append(entries, entry)
		switch {
		case entry.unsettled:
		case entry.Kind == CardEntry:
			entries = append(entries, c.cardResultEntry())
		case entry.Kind == CallEntry:
			entries = append(entries, c.resultEntry())
		}
	}
	return entries
}

func (t *thread) entryIDs() map[string]bool {
	ids := map[string]bool{}
	for _, entry := range t.entries() {
		ids[entry.ID] = true
	}
	return ids
}

// entry takes the call that the message shows, if it shows one.
func (t *thread) entry(m message, c *call) (entry Entry, visible bool) {
	switch {
	case m.Role == fromUser, m.Role == answerToCard:
		return Entry{Kind: UserEntry, ID: m.id, Text: m.Text, From: m.From, Routine: m.Routine}, true
	case m.Role == fromModel, m.Role == fixedSentence:
		return Entry{Kind: AssistantEntry, ID: m.id, Text: m.Text, Assistant: m.Assistant}, m.Text != "" && !m.Nested
	case c == nil:
		// It shows no call, or one that is older than the part of the thread that was read.
		return Entry{}, false
	case m.Role == cardShown:
		entry = Entry{Kind: CardEntry, ID: m.id, Call: c.Card.ID, Text: string(store.Document(&c.Card.CardFace)), unsettled: c.Status == waiting}
		if c.Action == askUserName {
			entry.Action = askUserName
		}
		return entry, true
	default:
		// Clients run any unanswered client call that they see, so one is shown only by End.Released.
		return c.callEntry(m.id), (c.Kind != registry.Client || c.settled()) && !t.hides(c)
	}
}

// hides reports whether a call is its speaker's private affair in a thread that others read.
func (t *thread) hides(c *call) bool {
	b := builtinNamed(c.Action)
	return t.shared && b != nil && b.private
}

func (c *call) callEntry(id string) Entry {
	return Entry{Kind: CallEntry, ID: id, Call: c.ID, Action: c.Action, Title: c.Title, Text: c.Arguments, unsettled: !c.settled()}
}

func (c *call) resultEntry() Entry {
	return Entry{Kind: ResultEntry, ID: c.ID + "_result", Call: c.ID, Text: c.result, cut: len(c.result) < c.resultSize}
}

func (c *call) cardResultEntry() Entry {
	return Entry{Kind: ResultEntry, ID: c.Card.ID + "_result", Call: c.Card.ID, Text: string(store.Document(struct {
		Status string `json:"status"`
		Choice string `json:"choice,omitempty"`
	}{c.cardOutcome(), c.Choice}))}
}

func (c *call) cardOutcome() string {
	if c.started() {
		return "approved"
	}
	if c.Choice != "" {
		return "answered"
	}
	return string(c.Status)
}
