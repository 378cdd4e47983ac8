package thread

import (
	"slices"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
)

// Task is work that one assistant has handed to another, inside a turn.
type Task struct {
	Assistant string `json:"assistant"`
	// Start is the position of the message that holds the task, and serves as the id of its scope.
	Start int32 `json:"start"`
	// Call is the id of the call that handed the task over. That call runs until the task is finished.
	Call string `json:"call"`
}

// InTask reports whether an assistant is at work on a task of another's.
func (t *Thread) InTask() bool { return len(t.Turn.Tasks) > 0 }

// Scope is the id of the innermost task, or else of the turn. The model and the gate work on one scope at a time.
func (t *Thread) Scope() int32 {
	if t.InTask() {
		return t.Turn.Tasks[len(t.Turn.Tasks)-1].Start
	}
	return t.Turn.Start
}

// AssistantAtWork is the assistant of the scope in focus.
func (t *Thread) AssistantAtWork() string {
	if t.InTask() {
		return t.Turn.Tasks[len(t.Turn.Tasks)-1].Assistant
	}
	return t.Turn.Assistant
}

// Assistants returns the turn's assistant, and then each that has been handed a task.
func (t *Thread) Assistants() []string {
	names := []string{t.Turn.Assistant}
	for _, task := range t.Turn.Tasks {
		names = append(names, task.Assistant)
	}
	return names
}

// StartTask opens a scope in which another assistant works on a running call's behalf.
func (t *Thread) StartTask(c *Call, assistant, text string) {
	t.Turn.Tasks = append(slices.Clip(t.Turn.Tasks), Task{Assistant: assistant, Start: t.Length, Call: c.ID})
	c.HasTask, c.Unsaved = true, true
	t.Add(Message{Role: HandedTask, Text: text, Scope: t.Length, Nested: true, Assistant: assistant})
}

// FinishTask closes the innermost task. Its last reply becomes the result of the call that handed it over.
func (t *Thread) FinishTask() {
	finished := t.Turn.Tasks[len(t.Turn.Tasks)-1]
	t.Turn.Tasks, t.Turn.Over = t.Turn.Tasks[:len(t.Turn.Tasks)-1], false
	var answer string
	for _, m := range t.Messages {
		if m.Role == FromModel && m.Scope == finished.Start {
			answer = m.Text
		}
	}
	c := t.FindCall(func(c *Call) bool { return c.ID == finished.Call })
	t.Settle(c, Result{Status: Succeeded, Result: store.Document(map[string]string{"answer": answer})}, audit.Detail{Method: c.Method})
}
