package apps

import (
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// LevelOfUser returns the level that the user's token or the manifest gives them, or risk.Nobody.
func (r *Revision) LevelOfUser(user *identity.User) risk.Level {
	return r.LevelOf(registry.Person{Org: user.Org, Sub: user.Sub, Roles: user.Roles, Level: user.Level})
}

// ActorOf describes a user to the decision. The assistants are as in [registry.Setup.Actor].
func (r *Revision) ActorOf(user *identity.User, assistants ...string) risk.Actor {
	if !r.HasLevels() {
		return risk.Actor{Permissions: user.Permissions}
	}
	return r.Actor(user.Permissions, r.LevelOfUser(user), assistants...)
}

// CheckAssistant refuses a name that no assistant has. An empty name stands for the default assistant, and always passes.
func (r *Revision) CheckAssistant(name string) error {
	if name != "" && r.Assistant(name) == nil {
		return fault.New(fault.NotFound, "assistant_not_found", "This app has no assistant of that name. Its manifest and GET /assistants list them.")
	}
	return nil
}

// Verdict is the decision on one action for one user, as people who run the app may see it.
type Verdict struct {
	Action      string       `json:"action"`
	Outcome     risk.Outcome `json:"outcome" enum:"deny,tap,confirm,run"`
	Reason      risk.Reason  `json:"reason"`
	Explanation string       `json:"explanation"`
}

// Verdicts decides every action for an actor who holds no grant, in the order of Actions.
func (r *Revision) Verdicts(actor risk.Actor) []Verdict {
	verdicts := make([]Verdict, len(r.Actions()))
	for i, action := range r.Actions() {
		decision := action.Decide(actor)
		verdicts[i] = Verdict{action.Name, decision.Outcome, decision.Reason, decision.Explain()}
	}
	return verdicts
}
