package apps

// DefaultUserBudget is enough tokens for several hundred turns. No person needs more in a day, and it stops a
// script within minutes.
const DefaultUserBudget = 2_000_000

// BudgetSettings limit the tokens, in and out, that may be spent in one UTC day. 0 is no limit.
type BudgetSettings struct {
	AppBudget  int64  `json:"appBudget,omitzero" minimum:"0" doc:"Tokens a day for the whole app. 0 is no limit."`
	OrgBudget  int64  `json:"orgBudget,omitzero" minimum:"0" doc:"Tokens a day for each org. 0 is no limit."`
	UserBudget *int64 `json:"userBudget,omitzero" minimum:"0" doc:"Tokens a day for each user: 2,000,000 unless set. 0 is no limit."`
}

// Budgets are the limits in force. 0 is no limit.
type Budgets struct{ App, Org, User int64 }

// Budgets returns the limits in force, with the default for a user's budget if none is set.
func (s BudgetSettings) Budgets() Budgets {
	budgets := Budgets{App: s.AppBudget, Org: s.OrgBudget, User: DefaultUserBudget}
	if s.UserBudget != nil {
		budgets.User = *s.UserBudget
	}
	return budgets
}
