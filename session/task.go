package session

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	askAssistantName = "sayso_ask_assistant"
	maxTaskDepth     = 2
)

// task is work that one assistant has handed to another. It runs inside the turn: for the same
// person, through the same gate, at the lower of the assistants' levels.
type task struct {
	Assistant string `json:"assistant"`
	// Start is the position of the message that holds the task, and so the id of its scope.
	Start int32 `json:"start"`
	// Call is the id of the call that handed it over, which runs until the task is finished.
	Call string `json:"call"`
}

// scope is the id of the innermost task, or else of the turn. The model sees, and the gate takes, one scope at a time.
func (t *thread) scope() int32 {
	if tasks := t.Turn.Tasks; len(tasks) > 0 {
		return tasks[len(tasks)-1].Start
	}
	return t.Turn.Start
}

// assistants returns the turn's assistant, and then each that has been handed a task.
func (t *thread) assistants() []string {
	names := []string{t.Turn.Assistant}
	for _, task := range t.Turn.Tasks {
		names = append(names, task.Assistant)
	}
	return names
}

func askAssistant() *builtin {
	return newBuiltin(registry.Action{
		Name: askAssistantName, Title: "Ask another assistant", Risk: risk.Low,
		Description: "Hands a task to another of the app's assistants, and returns its answer. It sees only the task, not this conversation.",
		Parameters: jsontext.Value(`{"type":"object","required":["assistant","task"],"properties":{
			"assistant":{"type":"string"},"task":{"type":"string","minLength":1,"maxLength":8000}}}`),
	}, func(r *run, t *thread) bool { return len(r.colleagues(t)) > 0 }, (*run).handOver)
}

// colleagues returns the assistants that may be handed a task: those that the speaker could talk to, and that are not at work already.
func (r *run) colleagues(t *thread) (others []registry.Assistant) {
	live := r.caller.App.Live
	if len(live.Assistants) < 2 || t.Turn.Direct || len(t.Turn.Tasks) >= maxTaskDepth {
		return nil
	}
	level, atWork := LevelOf(live, r.speaker(t)), t.assistants()
	for _, other := range live.Assistants {
		if (risk.Levels{User: level, Assistant: other.Trust()}).MayStart() && r.pinned.Assistant(other.Name) != nil && !slices.Contains(atWork, other.Name) {
			others = append(others, other)
		}
	}
	return others
}

// handOver starts a task. Its call stays running until finishTask.
func (r *run) handOver(_ context.Context, c *call) {
	t := r.thread
	var asked struct {
		Assistant string `json:"assistant"`
		Task      string `json:"task"`
	}
	_ = json.Unmarshal([]byte(c.Arguments), &asked) // The gate has checked them.
	if !slices.ContainsFunc(r.colleagues(t), func(other registry.Assistant) bool { return other.Name == asked.Assistant }) {
		t.fail(c, "no_such_assistant", "There is no such assistant that you can ask.")
		return
	}
	t.Turn.Tasks = append(slices.Clip(t.Turn.Tasks), task{Assistant: asked.Assistant, Start: t.length, Call: c.ID})
	t.add(message{Role: handedTask, Text: asked.Task, Scope: t.length, Nested: true, Assistant: asked.Assistant})
}

// finishTask gives the innermost task's last words to the call that handed it over.
func (t *thread) finishTask() {
	finished := t.Turn.Tasks[len(t.Turn.Tasks)-1]
	t.Turn.Tasks, t.Turn.Over = t.Turn.Tasks[:len(t.Turn.Tasks)-1], false
	var answer string
	for _, m := range t.messages {
		if m.Role == fromModel && m.Scope == finished.Start {
			answer = m.Text
		}
	}
	t.succeed(t.findCall(func(c *call) bool { return c.ID == finished.Call }), map[string]string{"answer": answer})
}
