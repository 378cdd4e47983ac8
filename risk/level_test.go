package risk_test

import (
	"testing"

	"github.com/sayso-dev/sayso/risk"
)

func TestEveryUserAssistantAndActionLevel(t *testing.T) {
	t.Parallel()
	for user := risk.Nobody; user <= risk.Self; user++ {
		for assistant := range risk.Self + 1 {
			actor := risk.Actor{HasLevels: true, Level: user, SpeakerLevel: user, Assistants: []risk.Assistant{{Level: assistant}}}
			if _, barred := actor.Barred(); barred != (user < assistant) {
				t.Fatalf("%+v: barred is %v", actor, barred)
			}
			// A user below the assistant can still answer the card of a speaker who is not.
			actor.SpeakerLevel = risk.Self
			for level := range risk.Self + 1 {
				want, granted := risk.Run, risk.Run
				if level > user {
					want, granted = risk.Deny, risk.Deny
				} else if level > assistant {
					want = risk.Tap
				}
				policy := &risk.Policy{Settings: risk.Settings{Enabled: true, Risk: risk.Low, Level: level}}
				view := risk.View{Policy: policy, Actor: actor}
				got := risk.Decide(risk.Request{Live: view})
				if got.Outcome != want || (got.Reason == risk.StepUpRequired) != (want == risk.Tap) ||
					risk.Decide(risk.Request{Live: view, Grants: risk.Grants{StepUp: true}}).Outcome != granted {
					t.Fatalf("%+v with an action at %d: got %+v, want %v", actor, level, got, want)
				}
			}
		}
	}
}

func TestLevelsOnlyNarrowAndGrantsLiftOnlyTheirRows(t *testing.T) {
	t.Parallel()
	everyCase(func(policy risk.Policy, held []string) {
		for flags := range 16 {
			policy.Level, policy.Delegable, policy.ConfirmationOverridden = risk.Admin, flags&1 != 0, flags&2 != 0
			plain := decide(&policy, held)
			actor := risk.Actor{Permissions: held, HasLevels: true, Level: risk.Owner, SpeakerLevel: risk.Owner, Assistants: []risk.Assistant{{Level: risk.Writer}}}
			grants := risk.Grants{StepUp: flags&4 != 0, Delegation: flags&8 != 0}
			want := plain.Outcome
			switch delegated := grants.Delegation && policy.Delegable; {
			case plain.Outcome <= risk.Tap:
			case delegated && (!policy.ConfirmationOverridden || !policy.RequireConfirmation):
				want = risk.Run
			case !grants.StepUp:
				want = risk.Tap
			}
			if got := risk.Decide(risk.Request{Live: risk.View{Policy: &policy, Actor: actor}, Grants: grants}); got.Outcome != want || (got.Reason == risk.Granted) != (want == risk.Run) {
				t.Fatalf("%+v for %+v: got %+v, want %v", policy, actor, got, want)
			}
		}
	})
}

func TestLevelNames(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"45": "Writer+", "Member": "Writer", "0": "None", "100": "Self", "99": "Owner+", "admin": "Admin"} {
		if level, err := risk.ParseLevel(text); err != nil || level.Name() != want {
			t.Errorf("%s: got %s, %v", text, level.Name(), err)
		}
	}
	for _, text := range []string{"", "101", "-1", "4.5", "boss", "null", "300"} {
		if _, err := risk.ParseLevel(text); err == nil {
			t.Errorf("%q was read as a level", text)
		}
	}
}
