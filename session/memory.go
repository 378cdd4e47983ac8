package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/memory"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	maxMemories = 500
	// maxRecalled is how many memories a search gives, and how many come with a turn unasked.
	maxRecalled = 20
)

// memoryActions take no user: they are always the speaker's.
func memoryActions() []*builtin {
	action := func(name, title, description, argument, schema string, perform func(*run, *call, string, []memory.Memory)) *builtin {
		b := newBuiltin(registry.Action{
			Name: name, Title: title, Description: description, Risk: risk.Low,
			Parameters: jsontext.Value(`{"type":"object","required":["` + argument + `"],"properties":{"` + argument + `":` + schema + `}}`),
		}, func(r *run, _ *thread) bool { return r.caller.App.Live.Memory }, func(r *run, ctx context.Context, c *call) {
			memories, err := r.memories(ctx)
			if err != nil {
				r.thread.fail(c, "memory_unavailable", "The memory could not be read.")
				return
			}
			var arguments map[string]string
			_ = json.Unmarshal([]byte(c.Arguments), &arguments) // The gate has checked them.
			perform(r, c, arguments[argument], memories)
		})
		b.private = true
		return b
	}
	return []*builtin{
		action("sayso_memory_add", "Remember", "Keeps one lasting fact or preference that the person has told you about themselves, for later conversations.",
			"text", `{"type":"string","minLength":1,"maxLength":500,"sensitive":true}`, (*run).remember),
		action("sayso_memory_search", "Recall", "Searches what you have kept about this person. An empty query gives the newest.",
			"query", `{"type":"string","maxLength":500}`, (*run).recall),
		action("sayso_memory_remove", "Forget", "Removes one of this person's memories, by its id.",
			"id", `{"type":"string"}`, (*run).forget),
	}
}

// memories are none in a trial, whose imagined user may have a real user's id.
func (r *run) memories(ctx context.Context) ([]memory.Memory, error) {
	if r.caller.trial() {
		return nil, nil
	}
	return memory.Of(ctx, r.service.config.DB, r.caller.Holder())
}

func (r *run) remember(c *call, text string, memories []memory.Memory) {
	if i := slices.IndexFunc(memories, func(m memory.Memory) bool { return m.Text == text }); i >= 0 {
		r.thread.succeed(c, map[string]string{"id": memories[i].ID})
		return
	}
	if len(memories) >= maxMemories {
		r.thread.fail(c, "memory_full", "The memory is full. Remove something first.")
		return
	}
	user, added := r.caller.Holder(), memory.Memory{ID: newID("mem_"), Text: text, CreatedAt: r.service.config.Now()}
	r.thread.write(func(ctx context.Context) store.Step { return memory.Add(ctx, user, added) })
	r.thread.succeed(c, map[string]string{"id": added.ID})
}

func (r *run) recall(c *call, query string, memories []memory.Memory) {
	words := strings.Fields(strings.ToLower(query))
	matches := map[string]int{}
	for _, m := range memories {
		for _, word := range words {
			matches[m.ID] += min(1, strings.Count(strings.ToLower(m.Text), word))
		}
	}
	// Memories are few, so the best come first and the model sorts out the rest.
	slices.SortStableFunc(memories, func(a, b memory.Memory) int { return cmp.Compare(matches[b.ID], matches[a.ID]) })
	r.thread.succeed(c, map[string][]memory.Memory{"memories": memories[:min(len(memories), maxRecalled)]})
}

func (r *run) forget(c *call, id string, memories []memory.Memory) {
	if !slices.ContainsFunc(memories, func(m memory.Memory) bool { return m.ID == id }) {
		r.thread.fail(c, "no_such_memory", "This person has no memory with that id.")
		return
	}
	user := r.caller.Holder()
	r.thread.write(func(ctx context.Context) store.Step { return memory.Remove(ctx, user, id) })
	r.thread.succeed(c, map[string]string{"removed": id})
}

// recalled returns the newest memories, marked as data, where no one else would read the reply.
func (r *run) recalled(ctx context.Context, t *thread) string {
	if !r.caller.App.Live.Memory || t.shared {
		return ""
	}
	memories, _ := r.memories(ctx)
	if len(memories) == 0 {
		return ""
	}
	return asData("memory", "what was kept about the person", memories[:min(len(memories), maxRecalled)], resultBudget(r.service.historyBudget()))
}
