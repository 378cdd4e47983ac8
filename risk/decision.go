package risk

import "slices"

// Settings are the parts of an action's policy that an override can change.
type Settings struct {
	Enabled               bool `json:"enabled"`
	Risk                  Tier `json:"risk"`
	RequireConfirmation   bool `json:"requireConfirmation"`
	RequireUIConfirmation bool `json:"requireUiConfirmation"`
	// Level counts only where there are levels.
	Level Level `json:"level"`
	// Delegable lets a person's delegation stand in for a confirmation.
	Delegable bool `json:"delegable"`
	// ConfirmationOverridden means that an override switched RequireConfirmation on, which no delegation lifts.
	ConfirmationOverridden bool `json:"-"`
}

// Policy is all that the decision knows of an action.
type Policy struct {
	Settings
	// Permissions are all required. With none, any signed-in user passes.
	Permissions []string
}

// Actor is all that the decision knows of who acts.
type Actor struct {
	Permissions []string
	// Levels is nil for an app that declares no assistants.
	Levels *Levels
	// SteppedUp and Delegated mean that such a grant of the user's covers this very call.
	SteppedUp, Delegated bool
}

// Decision is an outcome and why. The zero value denies.
type Decision struct {
	Outcome Outcome
	Reason  Reason
	// Missing is the first permission that the user lacks, when that is the reason.
	Missing string
}

// Reason names the rule that decided.
type Reason string

// The reasons, in the order in which Decide tries them.
const (
	UnknownAction        Reason = "unknown_action"
	Disabled             Reason = "disabled"
	MissingPermission    Reason = "missing_permission"
	LevelTooLow          Reason = "level_too_low"
	HighRisk             Reason = "high_risk"
	TapRequired          Reason = "tap_required"
	StepUpRequired       Reason = "step_up_required"
	ConfirmationRequired Reason = "confirmation_required"
	Granted              Reason = "granted"
	Permitted            Reason = "permitted"
)

// Decide says what must happen before an actor runs an action.
// A nil policy is an action that does not exist.
func Decide(policy *Policy, actor Actor) Decision {
	if policy == nil {
		return Decision{Outcome: Deny, Reason: UnknownAction}
	}
	if !policy.Enabled {
		return Decision{Outcome: Deny, Reason: Disabled}
	}
	for _, required := range policy.Permissions {
		if !slices.Contains(actor.Permissions, required) {
			return Decision{Outcome: Deny, Reason: MissingPermission, Missing: required}
		}
	}
	aboveAssistant := actor.Levels != nil && policy.Level > actor.Levels.Assistant
	delegated := actor.Delegated && policy.Delegable
	switch {
	case actor.Levels != nil && policy.Level > actor.Levels.User:
		return Decision{Outcome: Deny, Reason: LevelTooLow}
	case !policy.Risk.Below(High):
		return Decision{Outcome: Tap, Reason: HighRisk}
	case policy.RequireUIConfirmation:
		return Decision{Outcome: Tap, Reason: TapRequired}
	case aboveAssistant && !actor.SteppedUp && !delegated:
		return Decision{Outcome: Tap, Reason: StepUpRequired}
	case policy.RequireConfirmation && (!delegated || policy.ConfirmationOverridden):
		return Decision{Outcome: Confirm, Reason: ConfirmationRequired}
	case aboveAssistant || policy.RequireConfirmation:
		return Decision{Outcome: Run, Reason: Granted}
	default:
		return Decision{Outcome: Run, Reason: Permitted}
	}
}

// Stricter returns the decision that allows less, and a when they allow the same.
func Stricter(a, b Decision) Decision {
	// Of two taps, the one that no grant can lift is the stricter. So is a run that takes a grant.
	if b.Outcome < a.Outcome || b.Outcome == a.Outcome && (a.Reason == StepUpRequired || b.Reason == Granted) {
		return b
	}
	return a
}

// Explain gives the reason in a sentence, for people who run the app. It is not for the model.
func (d Decision) Explain() string {
	switch d.Reason {
	case Disabled:
		return "The action is disabled."
	case MissingPermission:
		return "The user lacks the permission " + d.Missing + "."
	case LevelTooLow:
		return "The action's level is above the user's."
	case StepUpRequired:
		return "The action's level is above the assistant's, so the user must step it up with a tap."
	case Granted:
		return "A grant of the user's covers the call."
	case HighRisk:
		return "High-risk actions always need a tap."
	case TapRequired:
		return "The action requires an on-screen tap."
	case ConfirmationRequired:
		return "The action requires confirmation."
	case Permitted:
		return "The user has every permission, and no confirmation is required."
	default:
		return "No such action is published."
	}
}
