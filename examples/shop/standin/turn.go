package standin

import (
	"crypto/rand"
	"slices"

	"github.com/go-json-experiment/json"
)

// turn is all that the script goes by. It keeps nothing between requests.
type turn struct {
	words   string   // what the person last said
	results []result // of the calls since then, in order
	offered []string
}

// result is a call's outcome, with the fields of every shop action's answer.
type result struct {
	Status string `json:"status"`
	Error  struct {
		Message string `json:"message"`
	} `json:"error"`
	Result struct {
		Count      int     `json:"count"`
		Customer   string  `json:"customer"`
		Items      string  `json:"items"`
		Status     string  `json:"status"`
		Total      float64 `json:"total"`
		Refundable float64 `json:"refundable"`
		Note       string  `json:"note"`
	} `json:"result"`
}

// reply is one answer of the model: words, a call, or both.
type reply struct {
	text string
	call *toolCall
}

type arguments map[string]any

func readTurn(req request) turn {
	var t turn
	for _, tool := range req.Tools {
		t.offered = append(t.offered, tool.Function.Name)
	}
	for _, m := range req.Messages {
		switch m.Role {
		case "user":
			t.words, t.results = m.Content, nil
		case "tool":
			var r result
			if err := json.Unmarshal([]byte(m.Content), &r); err != nil {
				r.Status, r.Error.Message = "failed", "I could not read the result."
			}
			t.results = append(t.results, r)
		}
	}
	return t
}

// last is the newest result.
func (t turn) last() result { return t.results[len(t.results)-1] }

func (t turn) offers(action string) bool { return slices.Contains(t.offered, action) }

// call proposes an action, or says that it was not offered.
func (t turn) call(action string, args arguments) reply {
	if !t.offers(action) {
		return notOffered(action)
	}
	encoded, err := json.Marshal(args, json.Deterministic(true))
	if err != nil {
		return reply{text: "I could not write those arguments: " + err.Error()}
	}
	return reply{call: &toolCall{
		ID:       "call_" + rand.Text(),
		Type:     "function",
		Function: function{Name: action, Arguments: string(encoded)},
	}}
}

func notOffered(action string) reply {
	return reply{text: "I can't do that for you: " + action + " is not among the actions that I was offered."}
}
