// Package risk decides what a user may do with an action.
// It is pure: no I/O and no clock.
package risk

import "strings"

// Tier is how much harm an action can do.
type Tier string

// The tiers, from least to most harm. Any other value counts as High.
const (
	Low    Tier = "low"
	Medium Tier = "medium"
	High   Tier = "high"
)

// ParseTier reads a tier in any letter case. What it does not recognise is High.
func ParseTier(text string) (tier Tier, recognised bool) {
	switch tier := Tier(strings.ToLower(text)); tier {
	case Low, Medium, High:
		return tier, true
	default:
		return High, false
	}
}

// Below reports whether t is a lower tier than other.
func (t Tier) Below(other Tier) bool {
	return t.rank() < other.rank()
}

func (t Tier) rank() int {
	switch t {
	case Low:
		return 0
	case Medium:
		return 1
	default:
		return 2
	}
}
