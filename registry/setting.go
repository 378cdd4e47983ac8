package registry

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/risk"
)

// Setting names a part of an action's policy that an override can change.
type Setting string

// The settings.
const (
	Enabled               Setting = "enabled"
	Risk                  Setting = "risk"
	RequireConfirmation   Setting = "requireConfirmation"
	RequireUIConfirmation Setting = "requireUiConfirmation"
)

var allSettings = []Setting{Enabled, Risk, RequireConfirmation, RequireUIConfirmation}

// Value is the value of a setting: "true", "false" or a tier. In JSON the first two are booleans.
type Value string

const (
	on  Value = "true"
	off Value = "false"
)

// MarshalJSON writes a boolean or a tier.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == on || v == off {
		return []byte(v), nil
	}
	return json.Marshal(string(v))
}

// UnmarshalJSON reads a boolean, or a tier in any letter case.
func (v *Value) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	switch value := value.(type) {
	case bool:
		*v = flagValue(value)
		return nil
	case string:
		if tier, recognised := risk.ParseTier(value); recognised {
			*v = Value(tier)
			return nil
		}
	}
	return fmt.Errorf("%w: use true, false, low, medium or high", ErrBadValue)
}

func flagValue(flag bool) Value { return Value(strconv.FormatBool(flag)) }

// values lists what the setting can be, from loosest to strictest.
func (s Setting) values() []Value {
	switch s {
	case Enabled:
		return []Value{on, off}
	case Risk:
		return []Value{Value(risk.Low), Value(risk.Medium), Value(risk.High)}
	default:
		return []Value{off, on}
	}
}

// looser reports whether a allows more than b.
func (s Setting) looser(a, b Value) bool {
	return slices.Index(s.values(), a) < slices.Index(s.values(), b)
}

// In returns the setting's value among settings.
func (s Setting) In(settings risk.Settings) Value {
	switch s {
	case Enabled:
		return flagValue(settings.Enabled)
	case Risk:
		return Value(settings.Risk)
	case RequireConfirmation:
		return flagValue(settings.RequireConfirmation)
	case RequireUIConfirmation:
		return flagValue(settings.RequireUIConfirmation)
	default:
		return ""
	}
}

// set changes the setting. A value that it cannot have acts as its strictest.
func (s Setting) set(settings *risk.Settings, value Value) {
	switch s {
	case Enabled:
		settings.Enabled = value == on
	case Risk:
		settings.Risk, _ = risk.ParseTier(string(value))
	case RequireConfirmation:
		settings.RequireConfirmation = value != off
	case RequireUIConfirmation:
		settings.RequireUIConfirmation = value != off
	}
}
