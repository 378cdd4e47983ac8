package risk

import "time"

// StepUpLifetime is how long a step-up grant holds.
const StepUpLifetime = 15 * time.Minute

// StepUp is a person's standing yes to one assistant running one action that is above its level.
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
	return g.Assistant == assistant && g.Action == action && (g.Thread == "" || g.Thread == thread) &&
		level <= g.Level && now.Before(g.ExpiresAt)
}
