package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/words"
)

// maxAskedFor bounds how many calls of one action a single message can set off.
const maxAskedFor = 20

const provenancePrompt = `You check whether a message tells an assistant to do something right now.
For each numbered action, count how many times the message tells the assistant to do it.
The count is 0 if the message only asks about it, says not to do it, leaves it for later or for some condition, or asks for something else.
Reply with a JSON object from each action's number to its count, and nothing else.

Examples, where action 1 is "Archive a report":
"Archive the March report." {"1":1}
"Did you archive the report?" {"1":0}
"Don't archive the report." {"1":0}
"Could you archive both reports?" {"1":2}
"Who archived the report?" {"1":0}
"Print the March report." {"1":0}
"Should we archive the report?" {"1":0}
"List my invoices." {"1":0}`

// delegationFor returns the delegation that covers a call, with its provenance: a routine that names
// the action, or the person's own words. Nothing that the assistant has read can supply either.
func (r *run) delegationFor(t *thread, c *call) (cover, func(context.Context)) {
	arguments, now := c.argumentsByName(), r.service.config.Now()
	own, message := t.ownWords()
	for _, g := range r.grants {
		switch {
		case g.Kind != grants.Delegation || g.Action != c.Action || !now.Before(g.ExpiresAt):
		case g.Shape != c.Shape:
			c.undelegated = "The action's parameters have changed since the user delegated it."
		case !g.Scope.Allows(arguments):
			c.undelegated = cmp.Or(c.undelegated, "The call is outside the scope of the user's delegation.")
		case !g.HasRoomFor(arguments):
			c.undelegated = "The user's delegation has reached one of its limits."
		case t.Turn.Routine != nil:
			// The decision has already denied any action that the routine does not name.
			return cover{&g, &audit.Provenance{Routine: t.Turn.Routine.ID}}, nil
		case own == "" || !words.ContainAll(own, g.Scope.ChosenValues(arguments)):
			c.undelegated = "The user's delegation needs their own words for the call and its scoped arguments. Questions and quotations do not count."
		case t.Turn.AskedFor == nil:
			return cover{}, func(ctx context.Context) { r.judgeOwnWords(ctx, own) }
		case t.Turn.AskedFor[c.Action] > 0:
			return cover{&g, &audit.Provenance{Message: message, Words: c.Mask.Values.in(titleOf(own))}}, nil
		case len(t.Turn.AskedFor) == 0:
			c.undelegated = "The model gave no usable answer on whether the user's words ask for this, so their delegation was not used."
		default:
			c.undelegated = "The model found that the user's words do not ask for this call, so their delegation was not used."
		}
	}
	return cover{}, nil
}

// ownWords returns what the speaker said to start this turn, less what they quoted, and that message's id.
func (t *thread) ownWords() (own, messageID string) {
	var said []string
	for _, m := range t.messages {
		if m.Role == fromUser && t.startsTurn(m) {
			said, messageID = append(said, words.Own(m.Text)), m.id
		}
	}
	return strings.TrimSpace(strings.Join(said, "\n")), messageID
}

// judgeOwnWords asks a model, which is shown nothing but the words and the titles of the person's
// delegated actions, which of those the words ask for. Any failure means that they ask for none.
func (r *run) judgeOwnWords(ctx context.Context, words string) {
	t := r.thread
	var names, titles []string
	for _, g := range r.grants {
		if action := r.caller.App.Live.Action(g.Action); g.Kind == grants.Delegation && action != nil && !slices.Contains(names, g.Action) {
			names, titles = append(names, g.Action), append(titles, cmp.Or(action.Title, action.Name))
		}
	}
	record := &ModelRequest{}
	reply, err := r.requestReply(ctx, "", provenanceRequest(words, titles), record, func(string) {})
	t.countReply(record)

	t.Turn.AskedFor = map[string]int{}
	var counts map[string]int
	text := strings.Trim(strings.TrimPrefix(strings.Trim(reply.Text, "` \n"), "json"), " \n")
	if err != nil || reply.Cut || json.Unmarshal([]byte(text), &counts) != nil {
		r.service.config.Log.Warn("the model gave no usable answer on a user's own words, so a delegated call gets a card", "app", r.caller.App.ID)
		return
	}
	for i, name := range names {
		t.Turn.AskedFor[name] = min(counts[strconv.Itoa(i+1)], maxAskedFor)
	}
}

func provenanceRequest(words string, titles []string) model.Request {
	var text strings.Builder
	text.WriteString("Actions:\n")
	for i, title := range titles {
		fmt.Fprintf(&text, "%d. %s\n", i+1, title)
	}
	text.WriteString("Message: " + string(store.Document(words)))
	return model.Request{System: provenancePrompt, Messages: []model.Message{{Role: model.User, Text: text.String()}}}
}
