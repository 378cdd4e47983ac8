package prompt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/session/internal/prompt"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

func TestATurnThatIsTooLongByItselfIsHeldToTheBudget(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("é", 100_000)
	fills := map[string]func(*thread.Thread){
		"a long message": func(th *thread.Thread) { th.Add(thread.Message{Role: thread.FromUser, Text: long}) },
		"many messages": func(th *thread.Thread) {
			for range 48 {
				th.Add(thread.Message{Role: thread.FromUser, Text: long[:4000]})
			}
		},
		"context": func(th *thread.Thread) { th.Turn.Page.Context = []thread.Fact{{Value: long}} },
		"arguments": func(th *thread.Thread) {
			call(th, thread.Call{ModelName: "note", Arguments: `{"text":"` + long + `"}`}, long)
		},
		"a long reply": func(th *thread.Thread) { reply(th, long) },
	}
	for _, budget := range []int{3000, 96_000} {
		for first, fill := range fills {
			for second, fillMore := range fills {
				what := fmt.Sprintf("%s and %s in %d bytes", first, second, budget)
				th := &thread.Thread{}
				say(th, "ada", "Read this.")
				fill(th)
				fillMore(th)
				th.Add(thread.Message{Role: thread.FromUser, Text: "Sum it up."})
				history := history(th, budget, content.Parts{content.Data(content.Memory, long)})
				if size := prompt.Size(history...); size > budget || size < budget/4 {
					t.Errorf("%s take %d", what, size)
				}
				same(t, "the last words of "+what, history[len(history)-1].Text, "Sum it up.")
				for _, m := range history {
					for _, c := range m.Calls {
						same(t, "valid arguments in "+what, jsontext.Value(c.Arguments).IsValid(), true)
						same(t, "a status in "+what, strings.Contains(c.Result, "succeeded"), true)
					}
				}
			}
		}
	}
}

func TestLongWordsLeaveRoomForTheTurnsResults(t *testing.T) {
	t.Parallel()
	th := &thread.Thread{}
	say(th, "ada", strings.Repeat("a", 9000))
	call(th, thread.Call{ModelName: "find"}, "first")
	call(th, thread.Call{ModelName: "find"}, "second")
	history := history(th, 3000, nil)
	same(t, "messages", len(history), 3)
	same(t, "the cut is marked", strings.HasSuffix(history[0].Text, "of 9000 bytes are shown]"), true)
}
