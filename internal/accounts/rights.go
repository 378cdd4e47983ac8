package accounts

import (
	"slices"

	"github.com/google/uuid"
)

// Right is something that a person may or may not do. Nobody has the zero value.
type Right int

// The rights. View and those after it apply to one app, and the others to the whole install.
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
	// ReadConversations is part of no role. It is given to a member separately.
	ReadConversations
)

// Role is what a member may do in an app. Each role includes the rights of the one before it.
type Role string

// The roles.
const (
	Viewer    Role = "viewer"
	Product   Role = "product"
	Developer Role = "developer"
)

// Roles lists them from the least to the most trusted.
var Roles = []Role{Viewer, Product, Developer}

// Membership is a person's rights in one app. The zero value means that they are not a member.
type Membership struct {
	Role               Role `json:"role" enum:"viewer,product,developer"`
	ReadsConversations bool `json:"readsConversations" required:"false"`
}

// Actor is whoever acts, with their membership of the app that they act on. The zero value is someone who is not signed in.
type Actor struct {
	// PersonID is zero if the actor is a key and not a person.
	PersonID uuid.UUID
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
		memberWithTheRight := a.atLeast(Viewer) && a.ReadsConversations
		return a.Operator || memberWithTheRight
	default:
		return false
	}
}

func (a Actor) atLeast(role Role) bool {
	return a.Operator || slices.Index(Roles, a.Role) >= slices.Index(Roles, role)
}
