package agui

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/session"
)

// event has the fields of every AG-UI event that Sayso sends. Clients refuse a null, so unset ones are left out.
type event struct {
	Type            string    `json:"type"`
	ThreadID        string    `json:"threadId,omitzero"`
	RunID           string    `json:"runId,omitzero"`
	MessageID       string    `json:"messageId,omitzero"`
	Role            string    `json:"role,omitzero"`
	ToolCallID      string    `json:"toolCallId,omitzero"`
	ToolCallName    string    `json:"toolCallName,omitzero"`
	ParentMessageID string    `json:"parentMessageId,omitzero"`
	Delta           string    `json:"delta,omitzero"`
	Content         string    `json:"content,omitzero"`
	Messages        []Message `json:"messages,omitzero"`
	Outcome         *outcome  `json:"outcome,omitzero"`
	Message         string    `json:"message,omitzero"`
	Code            string    `json:"code,omitzero"`
	Name            string    `json:"name,omitzero"`
	Metadata        *Metadata `json:"metadata,omitzero"`
	Value           any       `json:"value,omitzero"`
}

type outcome struct {
	Type               string      `json:"type"`
	PendingToolCallIDs []string    `json:"pendingToolCallIds,omitzero"`
	Interrupts         []interrupt `json:"interrupts,omitzero"`
}

type interrupt struct {
	ID             string         `json:"id"`
	Reason         string         `json:"reason"`
	Message        string         `json:"message"`
	ToolCallID     string         `json:"toolCallId"`
	ResponseSchema jsontext.Value `json:"responseSchema"`
	ExpiresAt      string         `json:"expiresAt"`
	Metadata       struct {
		Sayso session.CardFace `json:"sayso"`
	} `json:"metadata"`
}

// approvalSchema is the shape for which assistant-ui shows buttons of its own.
var approvalSchema = jsontext.Value(`{"type":"object","properties":{"approved":{"type":"boolean"}},"required":["approved"]}`)

func outcomeOf(end *session.End) *outcome {
	switch {
	case end.Card != nil:
		interrupts := []interrupt{interruptOf(end.Card)}
		for _, card := range end.OtherCards {
			interrupts = append(interrupts, interruptOf(card))
		}
		return &outcome{Type: "interrupt", Interrupts: interrupts}
	case end.Released != nil:
		return &outcome{Type: "success", PendingToolCallIDs: []string{end.Released.Call}}
	case end.Stopped:
		return &outcome{Type: "cancelled"}
	default:
		return &outcome{Type: "success"}
	}
}

func interruptOf(card *session.Card) interrupt {
	asked := interrupt{
		ID: card.ID, Reason: "tool_call", Message: card.Summary, ToolCallID: card.ID,
		ResponseSchema: approvalSchema, ExpiresAt: card.ExpiresAt.Format(time.RFC3339),
	}
	if card.Choices != nil {
		choices, _ := json.Marshal(card.Choices)
		asked.Reason = "input_required"
		asked.ResponseSchema = jsontext.Value(`{"type":"object","properties":{"choice":{"type":"string","enum":` + string(choices) + `}},"required":["choice"]}`)
	}
	asked.Metadata.Sayso = card.CardFace
	return asked
}
