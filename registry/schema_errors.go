package registry

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// explainSchema turns the compiler's error into problems with paths within n.
func explainSchema(n *node, err error) (problems Problems) {
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return Problems{problemAt("", n.line, "refers to %q, outside itself: copy that schema into $defs", strings.TrimPrefix(outside.URL, schemaBase))}
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok && strings.TrimSuffix(invalid.URL, "#") == parametersURL {
			for _, leaf := range leaves(failure) {
				path, line := n.follow(leaf.InstanceLocation)
				problems = append(problems, problemAt(path, line, "invalid JSON Schema: %s", explainFailure(leaf)))
			}
			return sorted(problems)
		}
	}
	return Problems{problemAt("", n.line, "invalid JSON Schema: %s", strings.ReplaceAll(err.Error(), parametersURL, ""))}
}

// leaves returns the failures that each need a fix of their own. The failures of alternatives, as in
// anyOf, count as one, since fixing any of them is enough.
func leaves(failure *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, leaves(cause)...)
		}
	}
	if found == nil {
		return []*jsonschema.ValidationError{failure}
	}
	return found
}

var english = message.NewPrinter(language.English)

// explainFailure says what is wrong, and for alternatives what is wrong with each.
func explainFailure(failure *jsonschema.ValidationError) string {
	var reasons []string
	for _, cause := range failure.Causes {
		for _, leaf := range leaves(cause) {
			inner := strings.Join(leaf.InstanceLocation[min(len(failure.InstanceLocation), len(leaf.InstanceLocation)):], ".")
			reasons = append(reasons, Problem{inner, leaf.ErrorKind.LocalizedString(english)}.String())
		}
	}
	text := failure.ErrorKind.LocalizedString(english)
	if reasons == nil {
		return text
	}
	return text + " (" + strings.Join(reasons, "; ") + ")"
}

// sorted puts the validator's findings in a stable order, since they come in the random order of a map.
func sorted(problems Problems) Problems {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
