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
	// Action is set for a call.
	Action string

	// unsettled marks a card or call that has no result yet.
	unsettled bool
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
		entry, visible := m.entry(c)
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

// entry takes the call that the message shows, if it shows one.
func (m message) entry(c *call) (entry Entry, visible bool) {
	switch {
	case m.Role == fromUser, m.Role == answerToCard:
		return Entry{Kind: UserEntry, ID: m.id, Text: m.Text}, true
	case m.Role == fromModel, m.Role == fixedSentence:
		return Entry{Kind: AssistantEntry, ID: m.id, Text: m.Text}, m.Text != ""
	case c == nil:
		// The call is older than the part of the thread that was read.
		return Entry{}, false
	case m.Role == cardShown:
		return Entry{Kind: CardEntry, ID: m.id, Call: c.Card.ID, Text: string(store.Document(&c.Card.CardFace)), unsettled: c.Status == waiting}, true
	default:
		// Clients run any unanswered client call that they see, so one is shown only by End.Released.
		return c.callEntry(m.id), c.Kind != registry.Client || c.settled()
	}
}

func (c *call) callEntry(id string) Entry {
	return Entry{Kind: CallEntry, ID: id, Call: c.ID, Action: c.Action, Text: c.Arguments, unsettled: !c.settled()}
}

func (c *call) resultEntry() Entry {
	return Entry{Kind: ResultEntry, ID: c.ID + "_result", Call: c.ID, Text: c.result}
}

func (c *call) cardResultEntry() Entry {
	return Entry{Kind: ResultEntry, ID: c.Card.ID + "_result", Call: c.Card.ID, Text: `{"status":"` + c.cardOutcome() + `"}`}
}

func (c *call) cardOutcome() string {
	if c.started() {
		return "approved"
	}
	return string(c.Status)
}
