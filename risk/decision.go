package risk

import "slices"

// Settings are the parts of an action's policy that an override can change.
type Settings struct {
	Enabled               bool `json:"enabled"`
	Risk                  Tier `json:"risk"`
	RequireConfirmation   bool `json:"requireConfirmation"`
	RequireUIConfirmation bool `json:"requireUiConfirmation"`
}

// Policy is all that the decision knows of an action.
type Policy struct {
	Settings
	// Permissions are all required. With none, any signed-in user passes.
	Permissions []string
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
	HighRisk             Reason = "high_risk"
	TapRequired          Reason = "tap_required"
	ConfirmationRequired Reason = "confirmation_required"
	Permitted            Reason = "permitted"
)

// Decide says what must happen before a user with these permissions runs an action.
// A nil policy is an action that does not exist.
func Decide(policy *Policy, permissions []string) Decision {
	if policy == nil {
		return Decision{Outcome: Deny, Reason: UnknownAction}
	}
	if !policy.Enabled {
		return Decision{Outcome: Deny, Reason: Disabled}
	}
	for _, required := range policy.Permissions {
		if !slices.Contains(permissions, required) {
			return Decision{Outcome: Deny, Reason: MissingPermission, Missing: required}
		}
	}
	switch {
	case !policy.Risk.Below(High):
		return Decision{Outcome: Tap, Reason: HighRisk}
	case policy.RequireUIConfirmation:
		return Decision{Outcome: Tap, Reason: TapRequired}
	case policy.RequireConfirmation:
		return Decision{Outcome: Confirm, Reason: ConfirmationRequired}
	default:
		return Decision{Outcome: Run, Reason: Permitted}
	}
}

// Stricter returns the decision that allows less, and a when they allow the same.
func Stricter(a, b Decision) Decision {
	if b.Outcome < a.Outcome {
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
