package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/registry"
)

// check verifies that the names in the scenarios are in the registry. A forbid with a misspelt name would always pass.
func check(ctx context.Context, post Post, scenarios []Scenario, report io.Writer) error {
	var manifest registry.Manifest
	if err := post(ctx, "/registry", nil, &manifest); err != nil {
		return err
	}
	published := registry.NewRevision(&manifest, nil)
	var problems []error
	for _, s := range scenarios {
		for _, problem := range s.unknownNames(published) {
			problems = append(problems, fmt.Errorf("line %d: %w", s.Line, problem))
		}
		for _, warning := range s.warnings(&manifest) {
			_, err := fmt.Fprintf(report, "warning: line %d: %s\n", s.Line, warning)
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

// warnings names the permissions that may be misspelt. With one, the user is not offered the action, so a forbid would pass.
func (s *Scenario) warnings(manifest *registry.Manifest) (warnings []string) {
	used := map[string]bool{}
	for _, action := range manifest.Actions {
		for _, permission := range action.Permissions {
			used[permission] = true
		}
	}
	for _, permission := range s.User.Permissions {
		if !used[permission] {
			warnings = append(warnings, fmt.Sprintf("no action uses the permission %q", permission))
		}
	}
	return warnings
}

// unknownNames lists the actions and top-level arguments that are not published.
func (s *Scenario) unknownNames(published *registry.Revision) (problems []error) {
	patterns := slices.Concat(s.Expect, s.Forbid)
	for _, name := range slices.Sorted(maps.Keys(s.Results)) {
		patterns = append(patterns, Pattern{Action: name})
	}
	for _, pattern := range patterns {
		action := published.Action(pattern.Action)
		if action == nil && !strings.HasPrefix(pattern.Action, "sayso_") {
			problems = append(problems, fmt.Errorf("%q is not a published action: mend the name, or publish first", pattern.Action))
		}
		// An invalid call may well have an argument that its action lacks.
		if action == nil || pattern.Outcome == "invalid" {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(decode[map[string]jsontext.Value](pattern.Arguments))) {
			if err := action.CheckArgumentName(name); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return problems
}
