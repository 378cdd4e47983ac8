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
	Level                 Setting = "level"
	Delegable             Setting = "delegable"
)

var allSettings = []Setting{Enabled, Risk, RequireConfirmation, RequireUIConfirmation, Level, Delegable}

// Value is the value of a setting: "true", "false", a tier, or a level's digits. In JSON only a tier is a string.
type Value string

const (
	on  Value = "true"
	off Value = "false"
)

// MarshalJSON writes a boolean, a number or a tier.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == on || v == off || slices.Contains(levelValues, v) {
		return []byte(v), nil
	}
	return json.Marshal(string(v))
}

// UnmarshalJSON reads a boolean, a level, or a tier in any letter case.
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
	var level risk.Level
	if level.UnmarshalJSON(data) != nil {
		return fmt.Errorf("%w: use true, false, a tier or a level", ErrBadValue)
	}
	*v = levelValues[level]
	return nil
}

// levelValues has each level at its own index.
var levelValues = func() (values []Value) {
	for level := range risk.Self + 1 {
		values = append(values, Value(strconv.Itoa(int(level))))
	}
	return values
}()

func (s Setting) choices() string {
	if s == Level {
		return "a whole number from 0 to 100 or a level's name"
	}
	return fmt.Sprint("one of ", s.values())
}

func flagValue(flag bool) Value { return Value(strconv.FormatBool(flag)) }

// values lists what the setting can be, from loosest to strictest.
func (s Setting) values() []Value {
	switch s {
	case Enabled, Delegable:
		return []Value{on, off}
	case Level:
		return levelValues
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
	case Level:
		return levelValues[settings.Level]
	case Delegable:
		return flagValue(settings.Delegable)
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
	case Level:
		if settings.Level = risk.Self; slices.Contains(levelValues, value) {
			settings.Level, _ = risk.ParseLevel(string(value))
		}
	case Delegable:
		settings.Delegable = value == on
	}
}
