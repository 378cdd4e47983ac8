package timeline

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Excerpt is a thread as it leaves for someone whom a user has shared it with: what that user may see, masked.
type Excerpt struct {
	Lines []ExcerptLine
	// Truncated means that the thread begins before the first line.
	Truncated bool
	// Arguments are those of the call at which the excerpt ends.
	Arguments jsontext.Value
}

// ExcerptLine is a message, or a call that ran or stopped at its card. A call's result is left out.
type ExcerptLine struct {
	At        time.Time      `json:"at"`
	Role      string         `json:"role" enum:"user,assistant,call"`
	Text      string         `json:"text" doc:"For a call, its action's title or name."`
	From      *card.Person   `json:"from,omitzero" doc:"Who wrote a message in a shared thread."`
	Files     []string       `json:"files,omitempty" doc:"The names of a message's files."`
	Action    string         `json:"action,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Status    string         `json:"status,omitempty"`
	Error     string         `json:"error,omitempty" doc:"Why a call did not succeed."`
	Hidden    bool           `json:"hidden,omitzero" doc:"The user may not see the reply's text, or the call's arguments."`
}

// UpTo returns what came before the start of one of a user's calls. It returns nil if the thread has no such call.
func UpTo(t *thread.Thread, user *identity.User, call string) *Excerpt {
	if last := t.CallByID(call); last == nil || last.Speaker != user.Sub {
		return nil
	}
	times := make(map[string]time.Time, len(t.Messages))
	for _, m := range t.Messages {
		times[m.ID] = m.At.UTC()
	}
	// A call that got past its card has an entry of its own. Any other is found by the entry of its card.
	calls := make(map[string]*thread.Call, len(t.Calls))
	for i := range t.Calls {
		if c := &t.Calls[i]; c.Approved() {
			calls[c.ID] = c
		} else if c.Card.ID != "" {
			calls[c.Card.ID] = c
		}
	}
	masker, excerpt := t.Masker(), &Excerpt{Truncated: t.Messages[0].Position > 0}
	var at time.Time
	for _, entry := range thread.EntriesFor(t.Entries(), user, t.Locale) {
		// The rows of a batch have no messages, and take the time of their card.
		if own, isMessage := times[entry.ID]; isMessage {
			at = own
		}
		line := ExcerptLine{At: at, Hidden: entry.Hidden}
		switch c := calls[entry.Call]; {
		case entry.Kind == thread.UserEntry:
			line.Role, line.Text, line.From = "user", masker.Text(entry.Text), entry.From
			for _, attached := range entry.Files {
				line.Files = append(line.Files, masker.Text(attached.Name))
			}
		case entry.Kind == thread.AssistantEntry:
			line.Role, line.Text = "assistant", masker.Text(entry.Text)
		case entry.Kind == thread.CardEntry && c != nil:
			line.Hidden = !t.ArgumentsAudience(c).Includes(user.Sub, user.Permissions)
			line.describeCall(t, c, user, masker)
		case entry.Kind == thread.CallEntry && c != nil:
			line.describeCall(t, c, user, masker)
			if c.ID == call {
				excerpt.Arguments = line.Arguments
				return excerpt
			}
		default:
			continue
		}
		excerpt.Lines = append(excerpt.Lines, line)
	}
	return nil
}

func (line *ExcerptLine) describeCall(t *thread.Thread, c *thread.Call, user *identity.User, masker *mask.Masker) {
	line.Role, line.Text, line.Action, line.Status = "call", cmp.Or(c.Title, c.Action), c.Action, string(c.Status)
	if !line.Hidden {
		line.Arguments = masker.JSON(c.MaskedArguments())
	}
	// The result of a call that stopped at its card is worded for the model, and says no more than the status.
	wentWrong := c.Approved() && c.Settled() && c.Status != thread.Succeeded
	if wentWrong && t.ResultOf(c).Audience.Includes(user.Sub, user.Permissions) {
		line.Error = masker.Text(c.Failure().Message)
	}
}
