package risk

import "time"

// GrantKind says how a person has agreed in advance.
type GrantKind string

// The kinds of grant.
const (
	NoGrant         GrantKind = ""
	StepUpGrant     GrantKind = "stepUp"
	DelegationGrant GrantKind = "delegation"
)

// StepUpLifetime is how long a step-up grant holds.
const StepUpLifetime = 15 * time.Minute

// StepUp lets one assistant run one action that is above its level, without asking the person again.
type StepUp struct {
	Assistant, Action string
	// Thread is the one in which it holds, or empty for all the person's threads.
	Thread string
	// Level is the action's when the person agreed.
	Level     Level
	ExpiresAt time.Time
}

// Covers reports whether the grant holds for a call, with the action now at level.
func (g StepUp) Covers(assistant, action, thread string, level Level, now time.Time) bool {
	holdsInThread := g.Thread == "" || g.Thread == thread
	return g.Assistant == assistant && g.Action == action && holdsInThread && g.Reaches(level) && now.Before(g.ExpiresAt)
}

// Reaches reports whether an action's level is still no higher than the one that the person agreed to.
func (g StepUp) Reaches(level Level) bool { return level <= g.Level }
