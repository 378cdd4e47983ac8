package main

import (
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// delegationLimit is low enough for the people who share one to race for its last use.
const delegationLimit = 6

// serveModel does as the last message says. Each is "KIND TURN", and KIND is mostly the action to propose.
func (c *cluster) serveModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	messages := gjson.GetBytes(body, "messages").Array()
	last := messages[len(messages)-1]
	words := last.Get("content").Str
	if said := gjson.Get(words, "says"); strings.HasPrefix(words, "{") && said.Exists() {
		words = said.Str
	}
	kind, turn, _ := strings.Cut(words, " ")

	w.Header().Set("Content-Type", "text/event-stream")
	write := func(delta object, finish any) {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}))
		_ = http.NewResponseController(w).Flush()
	}
	say := func(text string) { write(object{"content": text}, "stop") }
	propose := func(name string, arguments object) {
		call := object{"index": 0, "id": rand.Text(), "function": object{"name": name, "arguments": encode(arguments)}}
		write(object{"tool_calls": []object{call}}, "tool_calls")
	}
	switch length, err := time.ParseDuration(kind); {
	case c.misbehaves(w, r, "model", time.Minute):
	case strings.HasPrefix(words, "Actions:"):
		say(`{"1":1}`)
	case last.Get("role").Str != "user", kind == "text":
		say("Done.")
	case err == nil:
		for end := time.Now().Add(length); time.Now().Before(end) && r.Context().Err() == nil; pause(r.Context(), length/50) {
			write(object{"content": "."}, nil)
		}
		say("Done.")
	case kind == "delegate":
		propose("sayso_delegate", object{"action": "credit", "limit": delegationLimit, "perDay": 1000})
	case kind == "schedule":
		farOff := fmt.Sprintf("0 %d * * *", (time.Now().UTC().Hour()+12)%24)
		propose("sayso_schedule", object{"schedule": farOff, "instruction": "note routine-" + turn, "actions": []string{"note"}})
	default:
		propose(kind, object{"turn": turn})
	}
}

// serveBackend notes each delivery before anything can go wrong, as if its effect came first.
func (c *cluster) serveBackend(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := gjson.ParseBytes(body)
	if request.Get("type").Str == "token.request" {
		_, _ = io.WriteString(w, encode(object{"result": object{"token": c.token(request.Get("sub").Str)}}))
		return
	}
	d := delivery{call: request.Get("id").Str, action: request.Get("action").Str, turn: request.Get("arguments.turn").Str, method: request.Get("confirmation.method").Str}
	c.ledger.deliver(d)
	// Most hangs end in a dropped connection, and one in twenty outlasts Sayso's patience.
	hang := 2 * time.Second
	if mathrand.IntN(20) == 0 {
		hang = time.Minute
	}
	if !c.misbehaves(w, r, "backend", hang) {
		// A node that is killed is then likely to have a delivery under way.
		pause(r.Context(), 20*time.Millisecond)
		_, _ = io.WriteString(w, encode(object{"result": "ok", "undo": object{"action": "revert", "arguments": object{"turn": d.turn}, "seconds": 3600}}))
	}
}

// misbehaves answers one request in twelve badly, during the storm.
func (c *cluster) misbehaves(w http.ResponseWriter, r *http.Request, who string, hang time.Duration) bool {
	if !c.stormy.Load() {
		return false
	}
	switch mathrand.IntN(48) {
	case 0:
		c.ledger.count("the " + who + " hung")
		pause(r.Context(), hang)
		panic(http.ErrAbortHandler)
	case 1:
		c.ledger.count("the " + who + " dropped the connection")
		_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"Half a"}}]}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case 2:
		c.ledger.count("the " + who + " answered garbage")
		_, _ = io.WriteString(w, "data: <html>\x00\xff{\"result\":\n\n")
	case 3:
		c.ledger.count("the " + who + " answered 500")
		w.WriteHeader(http.StatusInternalServerError)
	default:
		return false
	}
	return true
}
