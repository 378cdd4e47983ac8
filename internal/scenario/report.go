package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/registry"
)

// Result is how one scenario went.
type Result struct {
	Name       string   `json:"name"`
	Passed     bool     `json:"passed"`
	Failures   []string `json:"failures,omitempty"`
	Transcript []string `json:"transcript,omitempty" doc:"What was said and called, if it failed."`
	Warnings   []string `json:"warnings,omitempty" doc:"What may be a mistake in the scenario, such as a permission that no action uses."`
}

func resultOf(name string, t thread, failures []string) Result {
	if failures == nil {
		return Result{Name: name, Passed: true}
	}
	return Result{Name: name, Failures: failures, Transcript: t.transcript()}
}

// RunStored has the server play the app's stored scenarios, and reports as Run does.
func RunStored(ctx context.Context, post Post, report io.Writer) error {
	var list struct {
		Scenarios []Stored `json:"scenarios"`
	}
	if err := post(ctx, "/scenarios", nil, &list); err != nil {
		return err
	} else if len(list.Scenarios) == 0 {
		return errors.New("the app stores no scenarios that this key may read: name a file, or store one with --save")
	}
	return reportEach(report, list.Scenarios, func(s Stored) (result Result, err error) {
		err = post(ctx, "/scenarios/"+s.ID.String()+"/runs", struct{}{}, &result)
		return result, err
	})
}

// reportEach plays scenarios one by one and reports on each as it ends. It fails if any does.
func reportEach[T any](report io.Writer, scenarios []T, play func(T) (Result, error)) error {
	failed := 0
	for _, s := range scenarios {
		result, err := play(s)
		if err != nil {
			return err
		}
		lines := []string{"ok    " + result.Name}
		if !result.Passed {
			failed++
			lines = slices.Concat([]string{"FAIL  " + result.Name}, result.Failures, result.Transcript)
		}
		for _, warning := range result.Warnings {
			lines = append(lines, "warning: "+warning)
		}
		for i, line := range lines {
			// A model's text could hold control characters, which the terminal would obey.
			lines[i] = registry.Visible(strings.ReplaceAll(line, "\n", " "))
		}
		if _, err := fmt.Fprintln(report, strings.Join(lines, "\n      ")); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d scenarios failed", failed, len(scenarios))
	}
	_, err := fmt.Fprintf(report, "%d of %[1]d scenarios passed.\n", len(scenarios))
	return err
}
