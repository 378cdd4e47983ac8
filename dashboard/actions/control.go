package actions

import (
	"slices"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// settingColumns returns the settings that have a column in the table of actions.
func settingColumns(app *apps.App) (columns []*registry.SettingSpec) {
	for i, spec := range registry.Settings {
		lacksLevels := spec.Type == registry.LevelType && !app.Live.HasLevels()
		lacksAgents := spec.Name == registry.MCP && !app.MCP
		if spec.ShownUnder == "" && !lacksLevels && !lacksAgents {
			columns = append(columns, &registry.Settings[i])
		}
	}
	return columns
}

// control is one setting of one action.
type control struct {
	row
	spec *registry.SettingSpec
}

// under returns the controls that share c's column, less those that could change nothing for this action.
func (c control) under() (controls []control) {
	for i, spec := range registry.Settings {
		if spec.ShownUnder == c.spec.Name && spec.CanChange(&c.Action) {
			controls = append(controls, control{c.row, &registry.Settings[i]})
		}
	}
	return controls
}

// isOutOfAgentsReach is true of the switch for outside agents, where none could call the action whatever it says.
func (c control) isOutOfAgentsReach() bool {
	builtInForPeople := registry.IsBuiltIn(c.Name) && c.KeptFromAgents()
	return c.spec.Name == registry.MCP && (c.Kind == registry.Client || builtInForPeople)
}

func (c control) id() string                   { return c.Name + ":" + string(c.spec.Name) }
func (c control) label() string                { return c.spec.Label + " for " + c.Name }
func (c control) value() registry.Value        { return c.Value(c.spec.Name) }
func (c control) published() registry.Value    { return c.spec.Published(&c.Action) }
func (c control) override() *registry.Override { return c.overrides.For(c.spec.Name) }
func (c control) forced() string               { return Forced(c.Effective, c.spec.Name) }

// Forced says why a confirmation is on whatever its own value, or is empty. It asks the decision,
// as if the action were enabled and had no rules, so that the page cannot disagree with the gate.
func Forced(policy risk.Policy, setting registry.Setting) string {
	policy.Enabled, policy.Rules = true, nil
	view := risk.View{Policy: &policy, Actor: risk.Actor{Permissions: policy.Permissions, AnyOrg: true}}
	switch reason := risk.Decide(risk.Request{Live: view}).Reason; {
	case setting != registry.RequireConfirmation && setting != registry.RequireUIConfirmation:
		return ""
	case reason == risk.HighRisk:
		return "Forced by High"
	case reason == risk.TapRequired && setting == registry.RequireConfirmation:
		return "Forced by tap"
	default:
		return ""
	}
}

// barred reports whether the action's lock would refuse the value.
func (c control) barred(value registry.Value) bool {
	return c.Locked && c.spec.Loosens(&c.Action, value)
}

// readOnly reports whether this person cannot change the control.
func (c control) readOnly(r *ui.Request) bool {
	hasOtherValue := slices.ContainsFunc(c.spec.Values, func(value registry.Value) bool { return value != c.value() && !c.barred(value) })
	stuckSwitch := c.spec.Type == registry.SwitchType && !hasOtherValue
	return !r.Can(accounts.Steer) || c.forced() != "" || stuckSwitch
}
