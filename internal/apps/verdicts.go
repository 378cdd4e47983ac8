package apps

import (
	"fmt"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// The reasons for which a turn rules out an action that risk.Decide would allow.
const (
	noLevel             risk.Reason = "no_level"
	assistantOutOfReach risk.Reason = "assistant_out_of_reach"
	notThisAssistants   risk.Reason = "not_this_assistants"
)

// Verdict is the decision on one action for one user, as those who run the app may see it.
type Verdict struct {
	Action      string       `json:"action"`
	Outcome     risk.Outcome `json:"outcome" enum:"deny,tap,confirm,run"`
	Reason      risk.Reason  `json:"reason"`
	Explanation string       `json:"explanation"`
}

// FindAssistant returns the one with this name. An empty name gives the default, which is nil where there are no levels.
func (r *Revision) FindAssistant(name string) (*registry.Assistant, error) {
	assistant := r.Assistant(name)
	if assistant == nil && name != "" {
		return nil, fault.New(fault.NotFound, "assistant_not_found", "This app has no assistant of that name. Its manifest lists them.")
	}
	return assistant, nil
}

// Verdicts decides every action for an actor who holds no grant, in the order of Actions. The assistant is nil where there are no levels.
func (r *Revision) Verdicts(actor risk.Actor, assistant *registry.Assistant) []Verdict {
	barredFor, barred := Barred(actor, assistant)
	verdicts := make([]Verdict, len(r.Actions()))
	for i, action := range r.Actions() {
		switch decision := action.Decide(actor); {
		case barredFor != "":
			verdicts[i] = Verdict{action.Name, risk.Deny, barredFor, barred}
		case decision.Outcome != risk.Deny && assistant != nil && !assistant.Has(action.Name):
			verdicts[i] = Verdict{action.Name, risk.Deny, notThisAssistants, "The action is not among those of " + assistant.Name + "."}
		default:
			verdicts[i] = Verdict{action.Name, decision.Outcome, decision.Reason, explain(decision, action, actor)}
		}
	}
	return verdicts
}

// Barred says why an actor cannot talk to an assistant at all. Both results are empty if they can.
func Barred(actor risk.Actor, assistant *registry.Assistant) (reason risk.Reason, explanation string) {
	switch levels := actor.Levels; {
	case levels == nil || levels.MayStart():
		return "", ""
	case levels.User == risk.Nobody:
		return noLevel, "The user is nobody: neither their token nor the speakers give them a level, so no assistant answers them."
	default:
		return assistantOutOfReach, fmt.Sprintf("The user is %s, and talking to %s takes %s.", LevelLabel(levels.User), assistant.Name, LevelLabel(levels.Assistant))
	}
}

func explain(decision risk.Decision, action *registry.Entry, actor risk.Actor) string {
	level := action.Effective.Level
	switch decision.Reason {
	case risk.LevelTooLow:
		return fmt.Sprintf("The action takes %s, and the user is %s.", LevelLabel(level), LevelLabel(actor.Levels.User))
	case risk.StepUpRequired:
		return fmt.Sprintf("The action takes %s, and the assistant is %s, so the user must step it up with a tap.", LevelLabel(level), LevelLabel(actor.Levels.Assistant))
	case risk.ConfirmationRequired:
		if actor.Delegated = true; action.Decide(actor).Outcome == risk.Run {
			return "The action requires confirmation, unless the user has delegated it."
		}
	}
	return decision.Explain()
}

// LevelLabel writes a level for those who run the app: "Writer+ (45)".
func LevelLabel(level risk.Level) string {
	if level == risk.Nobody {
		return "Nobody"
	}
	return fmt.Sprintf("%s (%d)", level.Name(), level)
}
