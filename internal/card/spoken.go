package card

import (
	"strings"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/risk"
)

const maxSpokenField = 120

// Spoken is the card as it is read aloud: first whether a yes will do, and then what it is for.
func (c *Card) Spoken(locale string) string {
	how := sentence.SpokenConfirm
	if c.Needs == risk.Tap {
		how = sentence.SpokenTap
	}
	what := []string{strings.TrimRight(c.Summary, ".。")}
	if c.Needs != risk.Tap && c.Summary == c.Title {
		// With no summary, a person who only listens would agree to arguments that they have not heard.
		for _, field := range c.Fields {
			what = append(what, field.Name+" "+content.Cut(field.Value, maxSpokenField))
		}
	}
	return strings.TrimSpace(how.In(locale) + " " + strings.Join(what, ", ") + ". " + c.Warning)
}
