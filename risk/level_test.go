package risk_test

import (
	"testing"

	"github.com/sayso-dev/sayso/risk"
)

func TestEveryUserAssistantAndActionLevel(t *testing.T) {
	t.Parallel()
	for user := risk.Nobody; user <= risk.Self; user++ {
		for assistant := range risk.Self + 1 {
			levels := &risk.Levels{User: user, Assistant: assistant}
			if levels.MayStart() == (user < assistant) {
				t.Fatalf("%+v: may start is %v", levels, levels.MayStart())
			}
			for level := range risk.Self + 1 {
				want, granted := risk.Run, risk.Run
				if level > user {
					want, granted = risk.Deny, risk.Deny
				} else if level > assistant {
					want = risk.Tap
				}
				policy := &risk.Policy{Settings: risk.Settings{Enabled: true, Risk: risk.Low, Level: level}}
				got := risk.Decide(policy, risk.Actor{Levels: levels})
				if got.Outcome != want || (got.Reason == risk.StepUpRequired) != (want == risk.Tap) ||
					risk.Decide(policy, risk.Actor{Levels: levels, SteppedUp: true}).Outcome != granted {
					t.Fatalf("%+v with an action at %d: got %+v, want %v", levels, level, got, want)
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
			actor := risk.Actor{Permissions: held, Levels: &risk.Levels{User: risk.Owner, Assistant: risk.Writer}, SteppedUp: flags&4 != 0, Delegated: flags&8 != 0}
			want := plain.Outcome
			switch delegated := actor.Delegated && policy.Delegable; {
			case plain.Outcome <= risk.Tap:
			case !delegated && !actor.SteppedUp:
				want = risk.Tap
			case delegated && !policy.ConfirmationOverridden:
				want = risk.Run
			}
			if got := risk.Decide(&policy, actor); got.Outcome != want || (got.Reason == risk.Granted) != (want == risk.Run) {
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
