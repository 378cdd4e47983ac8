package prompt

import (
	"fmt"
	"slices"
	"sort"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/model"
)

// markRoom is enough for the mark that follows a text that was cut.
const markRoom = 70

// fitTurn holds the turn in focus to a budget. The person's words come first, but they leave up to half of it to the
// replies, without which the model would make the same calls again.
func fitTurn(messages []model.Message, budget int) []model.Message {
	if Size(messages...) <= budget {
		return messages
	}
	messages = fitSide(messages, model.User, budget-min(sizeOf(messages, model.Assistant), budget/2))
	messages = dropOldest(messages, model.Assistant, func(rest []model.Message) bool { return Size(rest...) <= budget })
	return fitSide(messages, model.Assistant, budget-sizeOf(messages, model.User))
}

// fitSide cuts the longest texts of one role's messages to one length, which is the greatest at which they fit.
// If there are so many that too little would be left of each, the oldest messages go.
func fitSide(messages []model.Message, role model.Role, budget int) []model.Message {
	fitsAt := func(messages []model.Message, length int) bool {
		return sizeOf(cutTo(messages, role, length), role) <= budget
	}
	if sizeOf(messages, role) <= budget {
		return messages
	}
	messages = dropOldest(messages, role, func(rest []model.Message) bool { return fitsAt(rest, minPartBudget) })
	spare := sort.Search(max(0, budget), func(spare int) bool { return !fitsAt(messages, minPartBudget+spare+1) })
	return cutTo(messages, role, minPartBudget+spare)
}

// dropOldest removes messages of one role until the rest fit. The latest stays.
func dropOldest(messages []model.Message, role model.Role, fit func([]model.Message) bool) []model.Message {
	hasRole := func(m model.Message) bool { return m.Role == role }
	for !fit(messages) {
		oldest := slices.IndexFunc(messages, hasRole)
		if oldest < 0 || !slices.ContainsFunc(messages[oldest+1:], hasRole) {
			break
		}
		messages = slices.Delete(messages, oldest, oldest+1)
	}
	return messages
}

// cutTo returns a copy of the messages in which no text, arguments or result of one role is longer than length, with its mark.
func cutTo(messages []model.Message, role model.Role, length int) []model.Message {
	shorten := func(text string) string {
		if len(text) <= length {
			return text
		}
		return cut(content.Part{Text: text}, length-markRoom)
	}
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		if m.Role != role {
			continue
		}
		m.Text, m.Calls = shorten(m.Text), slices.Clone(m.Calls)
		for j := range m.Calls {
			c := &m.Calls[j]
			if len(c.Arguments) > length {
				// Providers refuse arguments that are not a whole JSON object.
				c.Arguments = fmt.Sprintf(`{"truncated":"the %d bytes of arguments are not shown"}`, len(c.Arguments))
			}
			c.Result = shorten(c.Result)
		}
	}
	return messages
}

func sizeOf(messages []model.Message, role model.Role) (size int) {
	for _, m := range messages {
		if m.Role == role {
			size += Size(m)
		}
	}
	return size
}
