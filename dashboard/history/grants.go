package history

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Reach says where a step-up holds.
func Reach(terms grants.Terms) string {
	where := "in all the user's threads"
	if terms.Thread != "" {
		where = "in one thread"
	}
	return fmt.Sprintf("For %s, up to %s, %s.", terms.Assistant, terms.Level.Label(), where)
}

var grantSteps = map[string]string{
	"granted": "Gave a grant with a tap.", "revoked": "Revoked a grant.",
	"routine_made": "Set up a routine with a tap.", "routine_deleted": "Deleted a routine.",
}

// grantStep gives the terms too, unless they are hidden from this reader.
func grantStep(event audit.Event) string {
	var g grants.Grant
	switch {
	case json.Unmarshal(event.Change, &g) != nil:
		return grantSteps[event.Status]
	case g.Kind == risk.StepUpGrant:
		return fmt.Sprintf("Allowed the step-up for %.0f minutes. %s", risk.StepUpLifetime.Minutes(), Reach(g.Terms))
	default:
		return fmt.Sprintf("Delegated “%s” until %s: up to %d a day, and %d in all.", registry.Visible(g.Title), g.ExpiresAt.Format(time.DateOnly), g.PerDay, g.Limit)
	}
}

// startStep says how a call came to run.
func startStep(event audit.Event) string {
	switch how := methods[event.Method]; {
	case how != "":
		return fmt.Sprintf("Approved by %s %s.", event.Actor, how)
	case event.Method == risk.ByGrant && event.Provenance != nil:
		return "Started under the user's delegation."
	case event.Method == risk.ByGrant:
		return "Started under the user's step-up."
	case event.Undoes != "":
		return "Started by the user, to undo an earlier call."
	case event.Direct:
		return "Started by the user, with no model."
	default:
		return "Started without asking."
	}
}
