// Package turn names the ways in which a turn of a conversation can begin.
package turn

// Origin is what started a turn. It never changes during the turn.
type Origin string

// The origins. The zero value is a typed message.
const (
	Typed  Origin = ""
	Spoken Origin = "spoken"
	// Direct is a call that the person named themselves, so no model has a part in the turn.
	Direct Origin = "direct"
	// Routine is a schedule that the person approved earlier.
	Routine Origin = "routine"
	// Brief is the person's page asking for their daily brief.
	Brief Origin = "brief"
	// Trial is a message from an imagined user, whose calls are simulated.
	Trial Origin = "trial"
)
