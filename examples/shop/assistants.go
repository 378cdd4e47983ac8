package shop

import (
	"context"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// seniorLevel is between member and admin. An action at this level is above the helper assistant's own level, but
// a support agent may allow it.
const seniorLevel sayso.Level = 45

// teamThread is the one that all the staff share. static/shop.js opens it.
const teamThread = "team"

// setup says who the assistants are, and who may talk to them. Levels only narrow what permissions allow.
func setup() sayso.Config {
	return sayso.Config{
		Instructions: "You help the support staff of Fernhill Supply, an outdoor shop, with its orders. " +
			"Amounts are in US dollars. Be brief, and write plain text.",
		Assistants: []sayso.Assistant{
			{Name: "helper", Title: "Helper", Description: "Looks after orders.", Level: new(sayso.LevelMember)},
			{
				Name: "analyst", Title: "Analyst", Description: "Reads sales figures, and changes nothing.", Level: new(sayso.LevelAdmin),
				Instructions: "You answer questions about sales. Give the figures first.",
				Actions:      []string{"sales_report", "late_orders", "list_orders", "get_order"},
			},
		},
		Speakers: map[sayso.Level]sayso.Speakers{
			sayso.LevelOwner:  {Roles: []string{manager}},
			seniorLevel:       {Roles: []string{agent}},
			sayso.LevelMember: {Everyone: true},
		},
		Memory:      true,
		RoutineUser: stillOnStaff,
	}
}

// stillOnStaff is called before each run of a routine, so that the run has the user's current permissions.
func stillOnStaff(_ context.Context, request sayso.TokenRequest) (*sayso.User, error) {
	if u, ok := userByID(request.Sub); ok && request.Org == "" {
		return u.claims(), nil
	}
	return nil, nil
}
