package risk

import (
	"fmt"
	"slices"
)

// Outcome is what a call needs before it runs. A greater outcome allows more.
type Outcome int

// The outcomes, from strictest to loosest.
const (
	Deny Outcome = iota
	Tap
	Confirm
	Run
)

var outcomeNames = []string{Deny: "deny", Tap: "tap", Confirm: "confirm", Run: "run"}

func (o Outcome) String() string { return outcomeNames[o] }

// MarshalText writes the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(name []byte) error {
	index := slices.Index(outcomeNames, string(name))
	if index < 0 {
		return fmt.Errorf("%q is not an outcome: use deny, tap, confirm or run", name)
	}
	*o = Outcome(index)
	return nil
}

// Asks reports whether the outcome is a card.
func (o Outcome) Asks() bool { return o == Tap || o == Confirm }

// Method is how a person confirmed a call.
type Method string

// The methods of confirmation.
const (
	Unconfirmed Method = "none"
	Typed       Method = "typed"
	Spoken      Method = "spoken"
	Tapped      Method = "tap"
	// ByGrant is a call that the decision let run because of a grant. It answers no card.
	ByGrant Method = "grant"
)

// Accepts reports whether a call confirmed by method may run.
func (o Outcome) Accepts(method Method) bool {
	switch o {
	case Run:
		return true
	case Confirm:
		return method == Tapped || method == Typed || method == Spoken
	case Tap:
		return method == Tapped
	default:
		return false
	}
}
