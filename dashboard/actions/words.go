package actions

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

var (
	// settings are those that every action has a column for.
	settings = []registry.Setting{registry.Enabled, registry.Risk, registry.RequireConfirmation, registry.RequireUIConfirmation}
	tiers    = []registry.Value{registry.Value(risk.Low), registry.Value(risk.Medium), registry.Value(risk.High)}

	settingLabels = map[registry.Setting]string{
		registry.Enabled:               "Enabled",
		registry.Risk:                  "Risk tier",
		registry.RequireConfirmation:   "Requires confirmation",
		registry.RequireUIConfirmation: "Requires an on-screen tap",
		registry.Level:                 "Level",
		registry.Delegable:             "Delegation",
	}
	valueLabels = map[registry.Value]string{on: "On", off: "Off", "low": "Low", "medium": "Medium", "high": "High"}
)

const (
	on  registry.Value = "true"
	off registry.Value = "false"
)

func valueLabel(value registry.Value) string {
	if level, err := risk.ParseLevel(string(value)); err == nil {
		return apps.LevelLabel(level)
	}
	return valueLabels[value]
}

func levelValue(level risk.Level) registry.Value { return registry.Value(strconv.Itoa(int(level))) }

// keyLabel names a key of a manifest as the Registry does, if it is a setting.
func keyLabel(key string) string {
	if label, ok := settingLabels[registry.Setting(key)]; ok {
		return label
	}
	return key
}

// count writes "1 action" or "2 actions".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// indented lays JSON out for reading. Anything else is returned as it is.
func indented(text string) string {
	value := jsontext.Value(text)
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value)
}

// visibleLines shows what is hidden in a text, and keeps its lines and their indentation.
func visibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		words := strings.TrimLeft(line, " ")
		lines[i] = line[:len(line)-len(words)] + registry.Visible(words)
	}
	return strings.Join(lines, "\n")
}
