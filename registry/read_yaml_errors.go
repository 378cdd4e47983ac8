package registry

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// usualCauses goes with the YAML library's errors, which describe its own state.
const usualCauses = "look for a tab, a no-break space, a code fence, a // comment, or text that needs quotes"

// bracedText matches a value that starts with a placeholder, which YAML takes for a mapping.
var bracedText = regexp.MustCompile(`[:-] +\{[^\s{}:,]+\}`)

// syntaxProblem places an error of the YAML library on the line where it was met.
func syntaxProblem(data []byte, err error) Problem {
	failure, placed := errors.AsType[*yaml.LoadError](err)
	if !placed {
		return problemAt("", 0, "invalid YAML: %v; %s", err, usualCauses)
	}
	message, line := failure.Message, failure.Mark.Line
	if bracedText.Match(lineAt(data, line)) {
		return problemAt("", line, `invalid YAML: text that starts with a brace needs quotes, as in "{id} is deleted"`)
	}
	// An open quote or bracket is noticed only further down. Where a block began is no help.
	if start := failure.ContextMark.Line; start > 0 && start != line && !strings.Contains(failure.ContextMsg, "block") {
		message += fmt.Sprintf(" %s that starts on line %d", failure.ContextMsg, start)
	}
	return problemAt("", line, "invalid YAML: %s; %s", message, usualCauses)
}

// lineAt counts from 1.
func lineAt(data []byte, number int) []byte {
	for line := range bytes.Lines(data) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
