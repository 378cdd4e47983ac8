package apitest

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/api/agui"
	"github.com/sayso-dev/sayso/api/voice"
	"github.com/sayso-dev/sayso/internal/card"
)

// Run is what has been read so far of one event stream.
type Run struct {
	// Raw is the stream as it came.
	Raw string
	// Text joins every text delta.
	Text string
	// Calls names each tool call, and Results holds the content of each result.
	Calls, Results []string
	// Snapshot is the last snapshot of messages that arrived.
	Snapshot []agui.Message
	// Outcome is the type of the outcome, or the code of the error.
	Outcome string
	Card    *Card
	Pending []string
	// Transcript and Speech are for voice.
	Transcript voice.Transcript
	Speech     []Speech

	t     testing.TB
	body  io.Closer
	lines *bufio.Reader
}

// Card is a confirmation card, which AG-UI sends as an interrupt.
type Card struct {
	ID       string `json:"id"`
	Metadata struct {
		card.Face `json:"sayso"`
	} `json:"metadata"`
}

type event struct {
	Type         string         `json:"type"`
	Delta        string         `json:"delta"`
	ToolCallName string         `json:"toolCallName"`
	Content      string         `json:"content"`
	Code         string         `json:"code"`
	Name         string         `json:"name"`
	Value        jsontext.Value `json:"value"`
	Messages     []agui.Message `json:"messages"`
	Outcome      struct {
		Type       string   `json:"type"`
		Pending    []string `json:"pendingToolCallIds"`
		Interrupts []*Card  `json:"interrupts"`
	} `json:"outcome"`
}

func newRun(t testing.TB, response *http.Response) *Run {
	t.Helper()
	t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		t.Fatalf("status %d: %s", response.StatusCode, must(io.ReadAll(response.Body))(t))
	}
	return &Run{t: t, body: response.Body, lines: bufio.NewReader(response.Body)}
}

// Until reads on until done holds.
func (r *Run) Until(done func() bool) *Run {
	r.t.Helper()
	for !done() {
		line, err := r.lines.ReadString('\n')
		if err != nil {
			r.t.Fatalf("the stream ended early (%v):\n%s", err, r.Raw)
		}
		r.Raw += line
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			var e event
			if err := json.Unmarshal([]byte(data), &e); err != nil {
				r.t.Fatalf("%v: %s", err, data)
			}
			r.apply(e)
		}
	}
	return r
}

// UntilText reads on until the text has arrived.
func (r *Run) UntilText(text string) *Run {
	r.t.Helper()
	return r.Until(func() bool { return strings.Contains(r.Text, text) })
}

// Reaches reads on until a line has the text, and reports whether one did before the stream ended.
func (r *Run) Reaches(text string) bool {
	for {
		if line, err := r.lines.ReadString('\n'); err != nil || strings.Contains(line, text) {
			return err == nil
		}
	}
}

// Finish reads to the end of the run.
func (r *Run) Finish() *Run {
	r.t.Helper()
	return r.Until(func() bool { return r.Outcome != "" })
}

// Drop closes the connection, as a reload does.
func (r *Run) Drop() { r.body.Close() }

// MustCard returns the card that the run ended with.
func (r *Run) MustCard() *Card {
	r.t.Helper()
	if r.Card == nil {
		r.t.Fatalf("the run has no card:\n%s", r.Raw)
	}
	return r.Card
}

func (r *Run) apply(e event) {
	switch e.Type {
	case "TEXT_MESSAGE_CONTENT":
		r.Text += e.Delta
	case "TOOL_CALL_START":
		r.Calls = append(r.Calls, e.ToolCallName)
	case "TOOL_CALL_RESULT":
		r.Results = append(r.Results, e.Content)
	case "MESSAGES_SNAPSHOT":
		r.Snapshot = e.Messages
	case "CUSTOM":
		r.applyCustom(e)
	case "RUN_ERROR":
		r.Outcome = e.Code
	case "RUN_FINISHED":
		r.Outcome, r.Pending = e.Outcome.Type, e.Outcome.Pending
		for _, card := range e.Outcome.Interrupts {
			r.Card = card
		}
	}
}
