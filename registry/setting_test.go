package registry_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/registry"
)

// This test covers each new row of the table by itself.
func TestEveryValueOfEverySettingCanBeSetStoredAndShown(t *testing.T) {
	t.Parallel()
	manifest := parse(t, one("risk: medium, delegable: true, level: 40"))
	published := registry.NewRevision(manifest, nil)
	for _, spec := range registry.Settings {
		if spec.Label == "" || spec.Name.Spec().Label != spec.Label {
			t.Errorf("%s has no label, or is in the table twice", spec.Name)
		}
		under := spec.ShownUnder.Spec()
		if hasColumn := under != nil && under.ShownUnder == ""; spec.ShownUnder != "" && !hasColumn {
			t.Errorf("%s is shown under %s, which has no column", spec.Name, spec.ShownUnder)
		}
		publishedAt := slices.Index(spec.Values, published.Action("a").Value(spec.Name))
		if publishedAt < 0 {
			t.Errorf("the published value of %s is not one of its values", spec.Name)
		}
		for position, value := range spec.Values {
			document, _ := value.MarshalJSON()
			overrides := apply(t, nil, one("risk: medium, delegable: true, level: 40"), fmt.Sprintf(`{%q: %s}`, spec.Name, document))
			stored, err := json.Marshal(overrides)
			var read registry.Overrides
			if err := errors.Join(err, json.Unmarshal(stored, &read)); err != nil {
				t.Fatal(err)
			}
			fresh, derived := registry.NewRevision(manifest, read).Action("a"), published.With(read).Action("a")
			if fresh.Value(spec.Name) != value || derived.Value(spec.Name) != value || fresh.Effective.Settings != derived.Effective.Settings {
				t.Errorf("%s set to %s gives %s and %s", spec.Name, value, fresh.Value(spec.Name), derived.Value(spec.Name))
			}
			if read[0].Loosens != (position < publishedAt) {
				t.Errorf("%s set to %s: Loosens is %v", spec.Name, value, read[0].Loosens)
			}
			if spec.Name.ValueLabel(value) == string(value) {
				t.Errorf("%s has no label for %s", spec.Name, value)
			}
		}
	}
}

func TestAStoredOverrideThatMakesNoSenseNeverLoosens(t *testing.T) {
	t.Parallel()
	action := registry.NewRevision(parse(t, one("risk: low")), registry.Overrides{
		{Action: "a", Setting: registry.Delegable, Value: registry.On, Loosens: true},
		{Action: "a", Setting: registry.Enabled, Value: "maybe"},
		{Action: "a", Setting: "removed", Value: registry.On, Loosens: true},
		{Action: "a", Setting: registry.Risk, Value: "none"},
	}).Action("a")
	if got := action.Effective; got.Enabled || got.Delegable || got.Risk != "high" {
		t.Errorf("got %+v", got)
	}
}

func TestAChangeIsStaleAfterAnyPublishedSettingChanges(t *testing.T) {
	t.Parallel()
	state := func(keys string) registry.ActionState {
		return registry.ActionState{Action: &parse(t, one("requireConfirmation: true, "+keys)).Actions[0]}
	}
	for keys, want := range map[string]string{
		"title: Other":       "",
		"risk: low":          "risk: was changed by a publish, from high to low",
		"level: 20":          "level: was changed by a publish, from 80 to 20",
		"delegable: true":    "delegable: was changed by a publish, from false to true",
		"locked: true":       "locked: was changed by a publish, from false to true",
		"permissions: [get]": `permissions: was changed by a publish, from none to "get"`,
	} {
		if got := state(keys).Since(state("")).Error(); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}
