package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/risk"
)

// The errors that Overrides.Apply wraps, with the fix.
var (
	ErrUnknownAction  = errors.New("unknown action")
	ErrReasonRequired = errors.New("reason required")
	ErrLocked         = errors.New("locked action")
	ErrBadValue       = errors.New("bad value")
)

// Override is one setting of one action, changed apart from the manifest.
type Override struct {
	Action  string  `json:"action"`
	Setting Setting `json:"setting"`
	Value   Value   `json:"value"`
	// Loosens records that the value was looser than published when it was set.
	Loosens bool      `json:"loosens"`
	By      string    `json:"by"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
}

// Overrides are all of an app's overrides, sorted by action and setting.
type Overrides []Override

// Change sets or resets some settings of one action.
type Change struct {
	Action string
	// Values are JSON. Null resets a setting to its published value.
	Values     map[Setting]jsontext.Value
	By, Reason string
	At         time.Time
}

// Apply returns the overrides with all of a change made, or an error and none of it. It leaves o
// as it was. The manifest is the published one, and nil before the first publish.
func (o Overrides) Apply(m *Manifest, c Change) (Overrides, error) {
	if len(c.Values) == 0 {
		return nil, fmt.Errorf("%w: name at least one of the settings %v", ErrBadValue, allSettings)
	}
	action := m.byName()[c.Action]
	orphaned := slices.ContainsFunc(o, func(old Override) bool { return old.Action == c.Action })
	result := append(Overrides{}, o...)
	for _, setting := range slices.Sorted(maps.Keys(c.Values)) {
		if !slices.Contains(allSettings, setting) {
			return nil, fmt.Errorf("%w: %q is not a setting: use one of %v", ErrBadValue, clip(string(setting), 60), allSettings)
		}
		reset := c.Values[setting].Kind() == nullNode
		if action == nil && (!reset || !orphaned) {
			return nil, fmt.Errorf("%w: %q is not in the registry: check the name, or publish it first", ErrUnknownAction, clip(c.Action, 128))
		}
		result = slices.DeleteFunc(result, func(old Override) bool { return old.Action == c.Action && old.Setting == setting })
		if reset {
			continue
		}
		override, err := c.override(action, setting)
		if err != nil {
			return nil, err
		}
		result = append(result, override)
	}
	slices.SortFunc(result, func(a, b Override) int {
		return cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.Setting, b.Setting))
	})
	return result, nil
}

func (c Change) override(action *Action, setting Setting) (Override, error) {
	o := Override{Action: c.Action, Setting: setting, By: c.By, Reason: strings.TrimSpace(c.Reason), At: c.At}
	if err := o.Value.UnmarshalJSON(c.Values[setting]); err != nil || !slices.Contains(setting.values(), o.Value) {
		return o, fmt.Errorf("%w: %s must be one of %v, or null to reset it", ErrBadValue, setting, setting.values())
	}
	published := setting.In(action.Policy().Settings)
	o.Loosens = setting.looser(o.Value, published)
	switch {
	case o.Loosens && action.Locked:
		return o, fmt.Errorf("%w: %s of %s cannot be looser than the published %s: change it in the manifest and publish", ErrLocked, setting, c.Action, published)
	case o.Loosens && o.Reason == "":
		return o, fmt.Errorf("%w: %s %s is looser than the published %s: say why in \"reason\"", ErrReasonRequired, setting, o.Value, published)
	}
	return o, nil
}

// Yields reports whether the action's published value stands in place of the override. Only an
// override that was made to loosen, of an action that is not locked, may hold it looser than published.
func (o Override) Yields(action *Action) bool {
	return o.looserThan(action) && (!o.Loosens || action.Locked)
}

func (o Override) looserThan(action *Action) bool {
	published := action.Policy().Settings
	overridden := published
	o.Setting.set(&overridden, o.Value)
	return o.Setting.looser(o.Setting.In(overridden), o.Setting.In(published))
}

func (o Overrides) byAction() map[string]Overrides {
	grouped := map[string]Overrides{}
	for _, override := range o {
		grouped[override.Action] = append(grouped[override.Action], override)
	}
	return grouped
}

// effective returns the action's policy under o, which must be its own overrides.
func (o Overrides) effective(action *Action) risk.Policy {
	policy := *action.Policy()
	for _, override := range o {
		if !override.Yields(action) {
			override.Setting.set(&policy.Settings, override.Value)
		}
	}
	return policy
}
