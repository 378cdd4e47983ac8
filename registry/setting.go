package registry

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/risk"
)

// Setting names something about an action that an override can change.
type Setting string

// The settings that other code refers to by name.
const (
	Enabled               Setting = "enabled"
	Risk                  Setting = "risk"
	RequireConfirmation   Setting = "requireConfirmation"
	RequireUIConfirmation Setting = "requireUiConfirmation"
	Level                 Setting = "level"
	Delegable             Setting = "delegable"
	MCP                   Setting = "mcp"
)

// SettingSpec describes one setting.
type SettingSpec struct {
	Name Setting
	// Label names the setting in the dashboard and in the audit.
	Label string
	Type  ValueType
	// Values lists what the setting can be, from loosest to strictest.
	Values []Value
	// OnlyTightens means that no override can make the setting looser than published, even with a reason.
	OnlyTightens bool
	// ShownUnder names the setting whose column of the dashboard this one shares. If it is empty,
	// the setting has a column of its own.
	ShownUnder Setting

	// published returns the value that an action has when nothing overrides it.
	published func(*Action) Value
	// apply puts an overriding value into the policy. It is nil if the decision does not read the setting.
	apply func(*risk.Policy, Value)
}

// Settings describes every setting, in the order in which they are shown. Overrides, publish reports,
// the API, the audit and the dashboard are all driven by this table, so a new setting needs only a
// row here. Read a setting with [Entry.Value]. The table must not be changed at run time.
var Settings = []SettingSpec{{
	Name: Enabled, Label: "Enabled", Type: SwitchType, Values: []Value{On, Off},
	published: func(*Action) Value { return On },
	apply:     func(p *risk.Policy, v Value) { p.Enabled = v == On },
}, {
	Name: Risk, Label: "Risk tier", Type: ChoiceType, Values: []Value{Value(risk.Low), Value(risk.Medium), Value(risk.High)},
	published: func(a *Action) Value { return Value(a.Policy().Risk) },
	apply:     func(p *risk.Policy, v Value) { p.Risk = risk.Tier(v) },
}, {
	Name: RequireConfirmation, Label: "Requires confirmation", Type: SwitchType, Values: []Value{Off, On},
	published: func(a *Action) Value { return switchValue(a.Policy().RequireConfirmation) },
	apply:     func(p *risk.Policy, v Value) { p.RequireConfirmation, p.ConfirmationOverridden = v == On, v == On },
}, {
	Name: RequireUIConfirmation, Label: "Requires an on-screen tap", Type: SwitchType, Values: []Value{Off, On},
	published: func(a *Action) Value { return switchValue(a.RequireUIConfirmation) },
	apply:     func(p *risk.Policy, v Value) { p.RequireUIConfirmation = v == On },
}, {
	Name: Level, Label: "Level", Type: LevelType, Values: levelValues,
	published: func(a *Action) Value { return LevelValue(a.Policy().Level) },
	apply:     func(p *risk.Policy, v Value) { p.Level = v.Level() },
}, {
	Name: Delegable, Label: "Delegation", Type: SwitchType, Values: []Value{On, Off}, OnlyTightens: true, ShownUnder: RequireConfirmation,
	published: func(a *Action) Value { return switchValue(a.Delegable) },
	apply:     func(p *risk.Policy, v Value) { p.Delegable = v == On },
}, {
	Name: MCP, Label: "Outside agents", Type: SwitchType, Values: []Value{On, Off},
	published: func(a *Action) Value { return switchValue(!a.KeptFromAgents()) },
	apply:     func(p *risk.Policy, v Value) { p.MCP = v == On },
}}

// Spec returns the setting's row of [Settings], or nil if there is no such setting.
func (s Setting) Spec() *SettingSpec {
	for i := range Settings {
		if Settings[i].Name == s {
			return &Settings[i]
		}
	}
	return nil
}

// Label names the setting for people. A name that is not a setting's is returned as it is.
func (s Setting) Label() string {
	if spec := s.Spec(); spec != nil {
		return spec.Label
	} else if s == Rollout {
		return "Rollout"
	}
	return string(s)
}

// ValueLabel writes one of the setting's values for people, such as "On", "Medium" or "Writer+ (45)".
// Anything else is returned as it is.
func (s Setting) ValueLabel(value Value) string {
	if spec := s.Spec(); spec != nil && slices.Contains(spec.Values, value) {
		return spec.Type.label(value)
	} else if s == Rollout {
		return DescribeRollout(value.Orgs())
	}
	return string(value)
}

func settingNames() (names []Setting) {
	for _, spec := range Settings {
		names = append(names, spec.Name)
	}
	return append(names, Rollout)
}

// Published returns the action's value as published.
func (s *SettingSpec) Published(action *Action) Value { return s.published(action) }

// Parse reads a value of the setting from JSON, and reports whether the setting can have it.
func (s *SettingSpec) Parse(document jsontext.Value) (Value, bool) {
	value := s.Type.parse(document)
	return value, slices.Contains(s.Values, value)
}

// parseSent is Parse with an error that names the fix.
func (s *SettingSpec) parseSent(document jsontext.Value) (Value, error) {
	value, ok := s.Parse(document)
	if !ok {
		return "", fmt.Errorf("%w: %s must be %s, or null to reset it", ErrBadValue, s.Name, s.Accepts())
	}
	return value, nil
}

// Accepts says in words what values the setting can have.
func (s *SettingSpec) Accepts() string {
	if s.Type == LevelType {
		return "a whole number from 0 to 100 or a level's name"
	}
	return fmt.Sprint("one of ", s.Values)
}

// Loosens reports whether a value allows more than the action as published.
func (s *SettingSpec) Loosens(action *Action, value Value) bool {
	return s.looser(s.orStrictest(value), s.Published(action))
}

// CanChange reports whether an override could give the action another value than the published one.
// It leaves aside whether the action is locked.
func (s *SettingSpec) CanChange(action *Action) bool {
	return !s.OnlyTightens || s.Published(action) != s.strictest()
}

// looser reports whether a allows more than b.
func (s *SettingSpec) looser(a, b Value) bool {
	return slices.Index(s.Values, a) < slices.Index(s.Values, b)
}

func (s *SettingSpec) strictest() Value { return s.Values[len(s.Values)-1] }

// orStrictest makes a stored value that the setting cannot have act as its strictest.
func (s *SettingSpec) orStrictest(value Value) Value {
	if slices.Contains(s.Values, value) {
		return value
	}
	return s.strictest()
}
