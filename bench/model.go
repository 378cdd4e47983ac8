package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type modelRequest struct {
	Tools    []struct{} `json:"tools"`
	Messages []struct {
		Role    string         `json:"role"`
		Content jsontext.Value `json:"content"`
	} `json:"messages"`
}

// serveModel is a Chat Completions provider that flushes each chunk by itself, with no pause between them.
func serveModel(w http.ResponseWriter, r *http.Request) {
	var request modelRequest
	var lookUp string
	err := json.UnmarshalRead(r.Body, &request)
	if err == nil {
		lookUp, err = request.check()
	}
	if err != nil {
		log.Println("The mock model refuses a request:", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	connection := http.NewResponseController(w)
	head := `data: {"id":"chatcmpl-` + rand.Text() + `","object":"chat.completion.chunk","created":1800000000,"model":"mock",`
	send := func(rest string) {
		_, _ = io.WriteString(w, head+rest+"}\n\n")
		_ = connection.Flush()
	}
	delta := func(delta, finish string) {
		send(`"choices":[{"index":0,"delta":{` + delta + `},"logprobs":null,"finish_reason":` + finish + `}]`)
	}

	if lookUp != "" {
		args := fmt.Sprintf(`{"id":%q,"reason":"The customer asked.","related":false}`, lookUp)
		delta(fmt.Sprintf(`"role":"assistant","tool_calls":[{"index":0,"id":"call_%s","type":"function","function":{"name":%q,"arguments":""}}]`, lookUp, calledAction), "null")
		delta(fmt.Sprintf(`"tool_calls":[{"index":0,"function":{"arguments":%q}}]`, args), "null")
		delta("", `"tool_calls"`)
	} else {
		delta(`"role":"assistant","content":""`, "null")
		for _, word := range replyWords {
			delta(`"content":"`+word+`"`, "null")
		}
		delta("", `"stop"`)
	}
	send(`"choices":[],"usage":{"prompt_tokens":4000,"completion_tokens":200,"total_tokens":4200}`)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

// check refuses a request that leaves out tools, history or a result, so that no server wins by doing less.
// It returns the id to look up, if a call is due.
func (r *modelRequest) check() (lookUp string, err error) {
	if len(r.Tools) < actionCount {
		return "", fmt.Errorf("it has %d tools of %d", len(r.Tools), actionCount)
	}
	var prompt, answer string
	var replies, results int
	for _, message := range r.Messages {
		content := string(message.Content)
		switch {
		case message.Role == "user":
			prompt, answer = content, ""
		case message.Role == "tool":
			answer = content
			results++
		case message.Role == "assistant" && strings.Contains(content, replyText):
			replies++
		}
	}

	var kind turnKind
	var earlier int
	var id string
	if _, err := fmt.Sscanf(strings.Trim(prompt, `"`), promptFormat, &kind, &earlier, &id); err != nil {
		return "", fmt.Errorf("its last user message is %s: %w", prompt, err)
	}
	switch {
	case replies != earlier || kind == toolTurn && results < earlier:
		return "", fmt.Errorf("it has %d replies and %d results from %d earlier turns; if the history was cut, lower -thread-turns", replies, results, earlier)
	case kind == textTurn:
		return "", nil
	case answer == "":
		return id, nil
	case !strings.Contains(answer, receiptFor(id)):
		return "", errors.New("the tool did not run: its result is " + answer)
	}
	return "", nil
}
