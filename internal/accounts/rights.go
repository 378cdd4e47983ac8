package accounts

import "slices"

// Right is something that a person may or may not do. Nobody has the zero value.
type Right int

// The rights. Those from View on are held in one app.
const (
	// Public needs no sign-in.
	Public Right = iota + 1
	// SignedIn is anyone with an account.
	SignedIn
	// Operate is making apps and removing people.
	Operate
	// View is reading an app's pages, other than its conversations.
	View
	// Steer is changing overrides, and pausing.
	Steer
	// Manage is changing keys, settings and members.
	Manage
	// ReadConversations comes with no role: it is given by itself.
	ReadConversations
)

// Role is a member's place in an app. Each may do all that the one before may.
type Role string

// The roles.
const (
	Viewer    Role = "viewer"
	Product   Role = "product"
	Developer Role = "developer"
)

// Roles lists them from the least to the most trusted.
var Roles = []Role{Viewer, Product, Developer}

// Membership is what a person is in one app. The zero value is no member.
type Membership struct {
	Role               Role `json:"role" enum:"viewer,product,developer"`
	ReadsConversations bool `json:"readsConversations" required:"false"`
}

// Actor is whoever acts, with their place in the app that they act on. The zero value is a stranger.
type Actor struct {
	// Name is what the audit records.
	Name string
	// Operator has every right in every app.
	Operator bool
	Membership
}

// Can reports whether the actor has a right.
func (a Actor) Can(right Right) bool {
	switch right {
	case Public:
		return true
	case SignedIn:
		return a.Name != ""
	case Operate:
		return a.Operator
	case View:
		return a.atLeast(Viewer)
	case Steer:
		return a.atLeast(Product)
	case Manage:
		return a.atLeast(Developer)
	case ReadConversations:
		return a.Operator || a.atLeast(Viewer) && a.ReadsConversations
	default:
		return false
	}
}

func (a Actor) atLeast(role Role) bool {
	return a.Operator || slices.Index(Roles, a.Role) >= slices.Index(Roles, role)
}
