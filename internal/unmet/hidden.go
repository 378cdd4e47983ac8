package unmet

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/session/masked"
)

// Hidden is something that fits a need, and that the user was not offered.
type Hidden struct {
	Action string `json:"action,omitempty"`
	Source string `json:"source,omitempty" doc:"The name of a knowledge source."`
	Why    string `json:"why" doc:"Why it was hidden from the latest user who asked."`
}

// findFit looks at the best match for a need among all actions, and then among all passages. It returns the one that fits
// and was hidden, or else the name of an action that fits and was not. Ranking the offered ones too keeps a hidden
// neighbour of an offered action from being blamed.
func (s *Service) findFit(ctx context.Context, app *apps.App, reply masked.Message) (hidden Hidden, offered string, err error) {
	if reply.Access == nil {
		return Hidden{}, "", nil
	}
	action, err := s.fittingAction(ctx, app, reply)
	if err != nil {
		return Hidden{}, "", err
	}
	if action != "" {
		groups, err := s.Sessions.Hidden(ctx, app, reply.Access)
		if err != nil {
			return Hidden{}, "", err
		}
		for _, group := range groups {
			if slices.Contains(group.Actions, action) {
				return Hidden{Action: action, Why: group.Why}, "", nil
			}
		}
	}
	if hidden, err = s.hiddenSource(ctx, app, reply); hidden != (Hidden{}) {
		return hidden, "", err
	}
	return Hidden{}, action, err
}

// fittingAction returns the name of the best match for a need, or nothing if even that does not fit.
func (s *Service) fittingAction(ctx context.Context, app *apps.App, reply masked.Message) (string, error) {
	live, err := s.Apps.Revision(ctx, app, reply.Access.Live.Revision)
	if err != nil {
		return "", err
	}
	scores := search.Score(search.Query{Phrases: []search.Phrase{{Text: reply.Unmet, Weight: 1}}}, live.Index())
	for _, best := range scores.Best(scores.Matching, nil, 1) {
		if action := live.Actions()[best.Position]; fits(reply.Unmet, action) {
			return action.Name, nil
		}
	}
	return "", nil
}

func (s *Service) hiddenSource(ctx context.Context, app *apps.App, reply masked.Message) (Hidden, error) {
	var unreadable []string
	for _, source := range app.Library.Sources {
		if !source.ReadableWith(reply.Access.Permissions) {
			unreadable = append(unreadable, source.Name)
		}
	}
	if len(unreadable) == 0 {
		return Hidden{}, nil
	}
	passage, err := s.Knowledge.Closest(ctx, app, reply.Unmet)
	if passage == nil || !slices.Contains(unreadable, passage.Source) || !fits(reply.Unmet, search.Text(passage.Title+"\n"+passage.Text)) {
		return Hidden{}, err
	}
	return Hidden{Source: passage.Source, Why: "Reading it takes " + strings.Join(passage.Permissions, " and ") + "."}, err
}

// fits reports whether a document has more than half of a need's words. A ranking alone would be content with one.
func fits(need string, document search.Document) bool {
	stems := search.StemsOf(search.Text(need))
	return 2*stems.Shared(search.StemsOf(document)) > len(stems)
}
