package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	// Seen is the number of the revision that its author saw, or 0. Apply does not read it.
	Seen int32
}

// MaxReasonLength is the most characters in a reason, which every later revision carries.
const MaxReasonLength = 1000

// Apply returns the overrides with all of a change made, or an error and none of it. It leaves o
// as it was. The manifest is the published one, and nil before the first publish.
func (o Overrides) Apply(m *Manifest, c Change) (Overrides, error) {
	if len(c.Values) == 0 {
		return nil, fmt.Errorf("%w: name at least one of the settings %v", ErrBadValue, allSettings)
	}
	if utf8.RuneCountInString(c.Reason) > MaxReasonLength {
		return nil, fmt.Errorf("%w: a reason holds %d characters at most: shorten it", ErrBadValue, MaxReasonLength)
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
		return o, fmt.Errorf("%w: %s must be %s, or null to reset it", ErrBadValue, setting, setting.choices())
	}
	if setting == Delegable && o.Value == on && !action.Delegable {
		return o, fmt.Errorf("%w: only a publish can make %s delegable", ErrBadValue, c.Action)
	}
	published := setting.In(action.Policy().Settings)
	o.Loosens = setting.Loosens(action, o.Value)
	switch {
	case o.Loosens && action.Locked:
		return o, fmt.Errorf("%w: %s of %s cannot be looser than the published %s: change it in the manifest and publish", ErrLocked, setting, c.Action, published)
	case o.Loosens && o.Reason == "":
		return o, fmt.Errorf("%w: %s %s is looser than the published %s: say why in \"reason\"", ErrReasonRequired, setting, o.Value, published)
	}
	return o, nil
}

// Loosens reports whether a value of the setting allows more than the action as published.
func (s Setting) Loosens(action *Action, value Value) bool {
	return s.looser(value, s.In(action.Policy().Settings))
}

// Yields reports whether the action's published value stands in place of the override. Only an
// override that was made to loosen, of an action that is not locked, may hold it looser than published.
func (o Override) Yields(action *Action) bool {
	return o.looserThan(action) && (!o.Loosens || action.Locked)
}

// HoldsLooser reports whether the override keeps the action looser than it is published.
func (o Override) HoldsLooser(action *Action) bool {
	return o.looserThan(action) && !o.Yields(action)
}

func (o Override) looserThan(action *Action) bool {
	published := action.Policy().Settings
	overridden := published
	o.Setting.set(&overridden, o.Value)
	return o.Setting.looser(o.Setting.In(overridden), o.Setting.In(published))
}

// Of returns one action's overrides.
func (o Overrides) Of(action string) Overrides {
	start, _ := slices.BinarySearchFunc(o, action, func(override Override, name string) int { return cmp.Compare(override.Action, name) })
	end := start
	for end < len(o) && o[end].Action == action {
		end++
	}
	return o[start:end:end]
}

// For returns the override of a setting among one action's overrides, or nil.
func (o Overrides) For(setting Setting) *Override {
	if i := slices.IndexFunc(o, func(override Override) bool { return override.Setting == setting }); i >= 0 {
		return &o[i]
	}
	return nil
}

// SameValues reports whether both set the same settings to the same values, whoever set them.
func (o Overrides) SameValues(other Overrides) bool {
	return slices.EqualFunc(o, other, func(a, b Override) bool { return a.Action == b.Action && a.Setting == b.Setting && a.Value == b.Value })
}

// With returns the revision of the same manifest under other overrides. The two share their
// schemas, so it parses and compiles nothing.
func (r *Revision) With(o Overrides) *Revision {
	next := *r
	next.entries, next.byName = slices.Clone(r.entries), maps.Clone(r.byName)
	overrides := o.byAction()
	for i, entry := range r.entries {
		if policy := overrides[entry.Name].effective(&entry.Action); policy.Settings != entry.Effective.Settings {
			changed := *entry
			changed.Effective = policy
			next.entries[i], next.byName[entry.Name] = &changed, &changed
		}
	}
	return &next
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
			policy.ConfirmationOverridden = policy.ConfirmationOverridden || override.Setting == RequireConfirmation && override.Value == on
		}
	}
	policy.Delegable = policy.Delegable && action.Delegable
	return policy
}
