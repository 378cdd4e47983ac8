package session

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/jsondepth"
)

var simulatedResult = jsontext.Value(`{"simulated":true,"note":"This is a trial. The action was not really run, so there is no data."}`)

var errTrialInvalid = fault.New(fault.Invalid, "trial_invalid", "An imagined user needs a sub. It and the org hold %d bytes at most, with no control characters.", maxIDBytes)

// Trial is one input from an imagined user. It passes the same gate as any other, but every call is
// simulated: nothing reaches the app's backend or a page, and no real user can open the thread.
type Trial struct {
	// By is who is trying. It must not be empty.
	By     string
	User   identity.User
	Thread string
	// Text is a message, if there is one.
	Text string
	// Card is the open card that Text or Button answers, if there is one.
	Card   string
	Button Button
	// Choice comes with the button Choose.
	Choice string
	// Assistant is empty for the default one.
	Assistant string
	// Results are what calls return, by action. Any other returns a note that it was simulated.
	Results map[string]jsontext.Value
}

func (c Caller) trial() bool { return c.triedBy != "" }

func (c Caller) simulate(action string) jsontext.Value {
	if result, ok := c.simulated[action]; ok {
		return jsondepth.Flatten(result)
	}
	return simulatedResult
}

// Try runs a trial's input to its end, and returns the thread as it then stands. With no text and no card, it only reads.
func (s *Service) Try(ctx context.Context, appID string, trial Trial) (Timeline, error) {
	if !validID(trial.By) || !validID(trial.User.Sub) || trial.User.Org != "" && !validID(trial.User.Org) {
		return Timeline{}, errTrialInvalid
	}
	in := Input{Thread: trial.Thread, Assistant: trial.Assistant, Choice: trial.Choice, quiet: true, Messages: []UserMessage{{ID: newID("msg_"), Text: trial.Text}}}
	if trial.Card != "" {
		if in.Buttons = map[string]Button{trial.Card: trial.Button}; trial.Button == 0 {
			in.Buttons[trial.Card] = Dismiss
		}
	}
	for {
		app, err := s.config.Apps.Get(ctx, appID)
		if err != nil {
			return Timeline{}, err
		}
		caller := Caller{App: app, User: &trial.User, triedBy: trial.By, simulated: trial.Results}
		end, err := s.complete(ctx, caller, in)
		if errors.Is(err, ErrAppChanged) {
			continue
		}
		if err != nil {
			return Timeline{}, err
		}
		timeline, err := s.timeline(ctx, caller, trial.Thread)
		timeline.Failure = end.Failure
		return timeline, err
	}
}
