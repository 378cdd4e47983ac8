package actions

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/registry"
)

// keyLabel names a key of a manifest as the Registry page does, if it is a setting.
func keyLabel(key string) string { return registry.Setting(key).Label() }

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
