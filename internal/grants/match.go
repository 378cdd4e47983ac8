package grants

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/words"
	"github.com/sayso-dev/sayso/risk"
)

// Call is a call that a grant might cover.
type Call struct {
	Action, Shape string
	Arguments     map[string]jsontext.Value
	// Routine is the id of the routine whose turn it is, if it is a routine's.
	Routine string
	// Words are what the person said to start the turn, less what they quoted.
	Words string
	// AskedFor counts, by action, the calls that those words ask for and that have not run yet. It is nil until a model has judged that.
	AskedFor map[string]int
}

// Match is the result of looking for a delegation that covers a call.
type Match struct {
	// Grant is nil if none covers it.
	Grant *Grant
	// NeedsJudging means that one would cover it if the words ask for the call. Have that judged, and look again.
	NeedsJudging bool
	// WhyNot says, for the audit, why a delegation of the action did not cover the call.
	WhyNot string
}

// FindDelegation looks for a delegation that covers a call. Besides fitting its terms, the call must have been set
// off by a routine or by the person's own words. Nothing that the assistant has read can supply either.
func FindDelegation(held []Grant, call Call, now time.Time) (match Match) {
	for _, g := range held {
		if g.Kind != risk.DelegationGrant || g.Action != call.Action || !now.Before(g.ExpiresAt) {
			continue
		}
		switch {
		case g.Shape != call.Shape:
			match.WhyNot = "The action's parameters have changed since the user delegated it."
		case !g.Scope.Allows(call.Arguments):
			match.WhyNot = cmp.Or(match.WhyNot, "The call is outside the scope of the user's delegation.")
		case !g.HasRoomFor(call.Arguments):
			match.WhyNot = "The user's delegation has reached one of its limits."
		case call.Routine != "":
			// The decision has already denied any action that the routine does not name.
			return Match{Grant: &g}
		case call.Words == "" || !words.ContainAll(call.Words, g.Scope.ChosenValues(call.Arguments)):
			match.WhyNot = "The user's delegation needs their own words for the call and its scoped arguments. Questions and quotations do not count."
		case call.AskedFor == nil:
			return Match{NeedsJudging: true}
		case call.AskedFor[call.Action] > 0:
			return Match{Grant: &g}
		case len(call.AskedFor) == 0:
			match.WhyNot = "The model gave no usable answer on whether the user's words ask for this, so their delegation was not used."
		default:
			match.WhyNot = "The model found that the user's words do not ask for this call, so their delegation was not used."
		}
	}
	return match
}
