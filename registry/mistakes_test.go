package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/registry"
)

func TestAMistakeIsPlacedAndItsFixNamed(t *testing.T) {
	t.Parallel()
	const head = "# Notes\nactions:\n  - name: a\n    risk: low\n    title: A\n"
	for manifest, want := range map[string]string{
		head + "    summary: {id} is deleted\n": `needs quotes, as in "{id} is deleted" (line 6)`,
		head + "    summary: \"open\n\n":        "that starts on line 6",
		"instructions: a: b\nactions: []":       "(line 1)",
		"openapi: 3.1.0\npaths: {}":             "sayso import openapi",
		`{"swagger": "2.0", "paths": {}}`:       "sayso import openapi",
	} {
		if _, _, err := configfile.ParseManifest([]byte(manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", manifest, err, want)
		}
	}
}

func TestAMisspeltKeywordDrawsAWarning(t *testing.T) {
	t.Parallel()
	_, warnings, err := configfile.ParseManifest([]byte(one(`risk: low, parameters: {requierd: [a], x-own: 1,
  properties: {a: {default: {free: 1}, anyOf: [{items: {maxLenght: 3}}]}}}`)))
	const want = `[actions[0].parameters.requierd: is no schema keyword, so it checks nothing: the nearest known one is "required" (line 2) ` +
		`actions[0].parameters.properties.a.anyOf[0].items.maxLenght: is no schema keyword, so it checks nothing: the nearest known one is "maxLength" (line 3)]`
	if got := fmt.Sprint(warnings); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestArgumentNames(t *testing.T) {
	t.Parallel()
	for parameters, fits := range map[string]bool{
		"{properties: {id: {}}}": true, "{anyOf: [{required: [id]}]}": true, "{additionalProperties: true}": true,
		"{properties: {ids: {}}}": false, "{additionalProperties: false}": false,
	} {
		action := registry.NewRevision(parse(t, one("parameters: "+parameters)), nil).Action("a")
		if err := action.CheckArgumentName("id"); (err == nil) != fits {
			t.Errorf("%s: %v", parameters, err)
		}
	}
}
