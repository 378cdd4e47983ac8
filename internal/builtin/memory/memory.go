// Package memory lets assistants remember things about each user from one conversation to the next.
// Its actions take no user as an argument, and every query names one, so nobody can reach another's memories.
package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/internal/words"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const (
	maxMemories = 500
	// maxRecalled is how many memories a search gives, and how many come with each turn.
	maxRecalled = 20
)

type actions struct{ db *store.DB }

// handler runs one of the actions, given its only argument and the user's memories.
type handler func(env *builtin.Env, argument string, memories []Memory) executor.Outcome

// Actions returns the built-ins that add, search and remove memories.
func Actions(db *store.DB) []*builtin.Action {
	a := actions{db}
	add := a.define("sayso_memory_add",
		"Keeps one lasting fact or preference that the person has told you about themselves, for later conversations. Keep to their own words.",
		"text", `{"type":"string","minLength":1,"maxLength":500,"sensitive":true}`, remember)
	add.ChangesMemory = func(arguments jsontext.Value, said string) bool {
		return !words.Restates(builtin.Arguments[map[string]string](arguments)["text"], said)
	}

	find := a.define("sayso_memory_search", "Searches what you have kept about this person. An empty query gives the newest.",
		"query", `{"type":"string","maxLength":500}`, search)
	find.Recall, find.Privacy = a.recall, builtin.PrivateAnswer

	remove := a.define("sayso_memory_remove", "Removes one of this person's memories, by its id.", "id", `{"type":"string"}`, forget)
	remove.ChangesMemory = func(jsontext.Value, string) bool { return true }
	remove.Definition.Preview, remove.Preview = true, a.withMemories("id", previewForgetting)
	add.CardTitle, find.Definition.Title, remove.CardTitle = sentence.RememberTitle, "Recall", sentence.ForgetTitle
	return []*builtin.Action{add, find, remove}
}

func (a actions) define(name, description, argument, schema string, handle handler) *builtin.Action {
	return &builtin.Action{
		Definition: registry.Action{
			Name: name, Description: description, Risk: risk.Low,
			Parameters: jsontext.Value(`{"type":"object","required":["` + argument + `"],"properties":{"` + argument + `":` + schema + `}}`),
		},
		Available: func(env *builtin.Env) bool { return env.App.Live.Memory },
		Execute:   a.withMemories(argument, handle),
		Privacy:   builtin.PrivateCall,
	}
}

func (a actions) withMemories(argument string, handle handler) func(context.Context, *builtin.Env, executor.Call) executor.Outcome {
	return func(ctx context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
		memories, err := a.read(ctx, env)
		if err != nil {
			return executor.Broken("memory_unavailable", "The memory could not be read.", err)
		}
		return handle(env, builtin.Arguments[map[string]string](call.Arguments)[argument], memories)
	}
}

// read gives a trial no memories, since its imagined user may have a real user's id.
func (a actions) read(ctx context.Context, env *builtin.Env) ([]Memory, error) {
	if env.Origin == turn.Trial {
		return nil, nil
	}
	return Of(ctx, a.db, env.Holder())
}

// recall gives the model the newest memories, and any older ones that it has been sent, unless other people would read the reply.
func (a actions) recall(ctx context.Context, env *builtin.Env, sent []string) (parts content.Parts, err error) {
	if !env.App.Live.Memory || env.Shared {
		return nil, nil
	}
	memories, err := a.read(ctx, env)
	for i, m := range memories {
		if i < maxRecalled || slices.Contains(sent, m.ID) {
			part := content.Data(content.Memory, m)
			part.ID = m.ID
			parts = append(parts, part)
		}
	}
	return parts, err
}

func remember(env *builtin.Env, text string, memories []Memory) executor.Outcome {
	if i := slices.IndexFunc(memories, func(m Memory) bool { return m.Text == text }); i >= 0 {
		return executor.Success(map[string]string{"id": memories[i].ID})
	}
	if len(memories) >= maxMemories {
		return executor.Failure("memory_full", "The memory is full. Remove something first.")
	}
	added := Memory{ID: id.New("mem_"), Text: text, CreatedAt: env.Now}
	outcome := executor.Success(map[string]string{"id": added.ID})
	outcome.Writes, outcome.Carrier = []store.Write{Add(env.Holder(), added)}, added.ID
	return outcome
}

func search(_ *builtin.Env, query string, memories []Memory) executor.Outcome {
	terms := strings.Fields(strings.ToLower(query))
	matches := map[string]int{}
	for _, m := range memories {
		text := strings.ToLower(m.Text)
		for _, word := range terms {
			if strings.Contains(text, word) {
				matches[m.ID]++
			}
		}
	}
	// A user has few memories, so it is enough to put the best first and let the model sort out the rest.
	slices.SortStableFunc(memories, func(a, b Memory) int { return cmp.Compare(matches[b.ID], matches[a.ID]) })
	return executor.Success(map[string][]Memory{"memories": memories[:min(len(memories), maxRecalled)]})
}

var noSuchMemory = executor.Failure("no_such_memory", "This person has no memory with that id.")

// previewForgetting shows the memory itself, since its id tells the person nothing.
func previewForgetting(env *builtin.Env, memoryID string, memories []Memory) executor.Outcome {
	i := slices.IndexFunc(memories, func(m Memory) bool { return m.ID == memoryID })
	if i < 0 {
		return noSuchMemory
	}
	return builtin.Previewed(delivery.Preview{Summary: sentence.Forget.With(env.Locale, memories[i].Text)})
}

func forget(env *builtin.Env, memoryID string, memories []Memory) executor.Outcome {
	if !slices.ContainsFunc(memories, func(m Memory) bool { return m.ID == memoryID }) {
		return noSuchMemory
	}
	outcome := executor.Success(map[string]string{"removed": memoryID})
	outcome.Writes = []store.Write{Remove(env.Holder(), memoryID)}
	return outcome
}
