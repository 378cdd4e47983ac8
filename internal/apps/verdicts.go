package apps

import "github.com/sayso-dev/sayso/risk"

// Verdict is the decision on one action for one user, as those who run the app may see it.
type Verdict struct {
	Action      string       `json:"action"`
	Outcome     risk.Outcome `json:"outcome" enum:"deny,tap,confirm,run"`
	Reason      risk.Reason  `json:"reason"`
	Explanation string       `json:"explanation"`
}

// Verdicts decides every action for a user with these permissions, in the order of Actions.
func (r *Revision) Verdicts(permissions []string) []Verdict {
	verdicts := make([]Verdict, len(r.Actions()))
	for i, action := range r.Actions() {
		decision := action.Decide(risk.Actor{Permissions: permissions})
		verdicts[i] = Verdict{action.Name, decision.Outcome, decision.Reason, decision.Explain()}
	}
	return verdicts
}
