// Package provenance asks a model whether a person's own words tell the assistant to run an action.
//
// A delegated call needs that, or a routine. The model is shown nothing but the words and the titles of the
// actions, so nothing that the assistant has read can sway it.
package provenance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// maxCount bounds how many calls of one action a single message can set off.
const maxCount = 20

const instructions = `You check whether a message tells an assistant to do something right now.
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

// Request asks how many times the words tell the assistant to run each of the actions.
func Request(words string, actions []*registry.Entry) model.Request {
	var text strings.Builder
	text.WriteString("Actions:\n")
	for i, action := range actions {
		fmt.Fprintf(&text, "%d. %s\n", i+1, cmp.Or(action.Title, action.Name))
	}
	text.WriteString("Message: " + string(store.Document(words)))
	return model.Request{System: instructions, Messages: []model.Message{{Role: model.User, Text: text.String()}}}
}

// Read returns the reply's counts by action. The map is empty, and not nil, if the reply is not usable.
func Read(reply model.Reply, actions []*registry.Entry) map[string]int {
	// Models like to put JSON in a Markdown code block.
	text := strings.Trim(strings.TrimPrefix(strings.Trim(reply.Text, "` \n"), "json"), " \n")
	var byNumber map[string]int
	counts := map[string]int{}
	if reply.Cut || json.Unmarshal([]byte(text), &byNumber) != nil {
		return counts
	}
	for i, action := range actions {
		counts[action.Name] = min(byNumber[strconv.Itoa(i+1)], maxCount)
	}
	return counts
}
