package openapi

import (
	"fmt"
	"strings"

	"github.com/sayso-dev/sayso/registry"
)

// Summary is what a person should know of an import before publishing it.
type Summary struct {
	APIURL           string          `json:"apiUrl" doc:"The base URL that the spec gives. It may be empty or relative."`
	Actions          int             `json:"actions" doc:"How many the manifest has."`
	Added            []string        `json:"added" doc:"The actions that are new."`
	Open             []string        `json:"open" doc:"The actions on the API that need no permission, and so are open to every user."`
	Skipped          []registry.Note `json:"skipped" doc:"Operations, each with the reason."`
	Adapted          []registry.Note `json:"adapted" doc:"Where the gate checks less than the spec says."`
	OtherCredentials []string        `json:"otherCredentials" doc:"The actions for which the spec names no bearer token as a way to sign in."`
	LeftOut          []string        `json:"leftOut" doc:"Actions that were removed after an earlier import, and stay so."`
	Merged           []registry.Note `json:"merged" doc:"Where the spec and the existing manifest disagree, and which one won."`

	// LeftOutActions are those that LeftOut names, as the spec has them now, for a review that offers them again.
	LeftOutActions []registry.Action `json:"-"`
}

func note(subject, format string, args ...any) registry.Note {
	return registry.Note{Action: registry.Visible(subject), Message: registry.Visible(shorten(fmt.Sprintf(format, args...), 500))}
}

func (s *Summary) describe(manifest *registry.Manifest) {
	s.Actions = len(manifest.Actions)
	for _, action := range manifest.Actions {
		if action.HTTP != nil && len(action.Permissions) == 0 {
			s.Open = append(s.Open, action.Name)
		}
	}
}

// String gives the summary for a terminal. What matters most comes last, where it stays in view.
func (s Summary) String() string {
	var out strings.Builder
	list(&out, "Checked less strictly than the spec says", s.Adapted)
	list(&out, "Left out, as you removed them earlier", s.LeftOut)
	list(&out, "Open to every signed-in user, until you give them permissions", s.Open)
	list(&out, "Skipped", s.Skipped)
	list(&out, "Merged", s.Merged)
	fmt.Fprintf(&out, "Actions: %d. New: %d. Open to every user: %d. Operations skipped: %d.\n", s.Actions, len(s.Added), len(s.Open), len(s.Skipped))
	if len(s.OtherCredentials) > 0 {
		which := s.OtherCredentials[0]
		if others := len(s.OtherCredentials) - 1; others > 0 {
			which += fmt.Sprintf(" and %d more", others)
		}
		fmt.Fprintf(&out, "The spec names no bearer token for %s. Sayso sends only the user's token, so your API must accept that.\n", which)
	}
	if s.APIURL != "" {
		fmt.Fprintf(&out, "Paths follow the app's apiUrl, which the spec gives as %s.\n", registry.Visible(s.APIURL))
	}
	return out.String()
}

func list[T any](out *strings.Builder, heading string, items []T) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(out, "%s (%d):\n", heading, len(items))
	for _, item := range items {
		fmt.Fprintf(out, "  %v\n", item)
	}
	out.WriteString("\n")
}
