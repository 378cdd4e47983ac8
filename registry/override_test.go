package registry_test

import (
	"errors"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

// change is a change to the action a, with its values as the body of a request would give them.
func change(t *testing.T, values, reason string) registry.Change {
	t.Helper()
	c := registry.Change{Action: "a", By: "admin", Reason: reason, At: noon}
	if err := json.Unmarshal([]byte(values), &c.Values); err != nil {
		t.Fatal(err)
	}
	return c
}

func apply(t *testing.T, o registry.Overrides, manifest, values string) registry.Overrides {
	t.Helper()
	o, err := o.Apply(parse(t, manifest), change(t, values, "trial"))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestApplyRules(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		manifest, values, reason string
		want                     error
	}{
		{one("risk: low"), `{"risk": "High", "enabled": false, "requireConfirmation": true}`, "", nil},
		{one("risk: low"), `{"risk": "low", "enabled": true, "requireConfirmation": null}`, "", nil},
		{one("risk: high"), `{"risk": "medium"}`, "trial", nil},
		{one("risk: high"), `{"risk": "medium"}`, " \n", registry.ErrReasonRequired},
		{one("requireConfirmation: true"), `{"requireConfirmation": false}`, "", registry.ErrReasonRequired},
		{one("requireUiConfirmation: true"), `{"enabled": false, "requireUiConfirmation": false}`, "", registry.ErrReasonRequired},
		{one("locked: true"), `{"risk": "low"}`, "trial", registry.ErrLocked},
		{one("locked: true"), `{"enabled": false}`, "", nil},
		{one(""), `{}`, "", registry.ErrBadValue},
		{one(""), `{"risk": "none"}`, "trial", registry.ErrBadValue},
		{one(""), `{"risk": true}`, "trial", registry.ErrBadValue},
		{one(""), `{"enabled": "false"}`, "", registry.ErrBadValue},
		{one(""), `{"enabled": "low"}`, "", registry.ErrBadValue},
		{one(""), `{"permissions": null}`, "", registry.ErrBadValue},
		{"actions: []", `{"enabled": false}`, "", registry.ErrUnknownAction},
		{"actions: []", `{"enabled": null}`, "", registry.ErrUnknownAction},
	} {
		if _, err := registry.Overrides(nil).Apply(parse(t, c.manifest), change(t, c.values, c.reason)); !errors.Is(err, c.want) {
			t.Errorf("%s on %q: got %v, want %v", c.values, c.manifest, err, c.want)
		}
	}
}

func TestEachSettingIsKeptAndResetOnItsOwn(t *testing.T) {
	t.Parallel()
	want := registry.Overrides{
		{Action: "a", Setting: registry.Enabled, Value: "false", By: "admin", Reason: "trial", At: noon},
		{Action: "a", Setting: registry.Risk, Value: "low", Loosens: true, By: "admin", Reason: "trial", At: noon},
	}
	both := apply(t, apply(t, nil, one(""), `{"risk": "medium"}`), one(""), `{"risk": "LOW", "enabled": false}`)
	for _, manifest := range []string{one(""), "actions: []"} {
		if diff := cmp.Diff(want[1:], apply(t, both, manifest, `{"enabled": null}`)); diff != "" {
			t.Errorf("reset under %q:\n%s", manifest, diff)
		}
	}
	stored, err := json.Marshal(both)
	var read registry.Overrides
	if err := errors.Join(err, json.Unmarshal(stored, &read)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, read); diff != "" {
		t.Error(diff)
	}
}

func TestOverridesAcrossAPublish(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, values, after string
		want                  risk.Outcome
		heldLooser            int
	}{
		"disabled stays":           {"risk: low", `{"enabled": false}`, "risk: medium", risk.Deny, 0},
		"tighter stays":            {"risk: low", `{"requireConfirmation": true}`, "risk: medium", risk.Confirm, 0},
		"equal holds the line":     {"risk: high", `{"risk": "high"}`, "risk: low", risk.Tap, 0},
		"tighter yields":           {"risk: low", `{"risk": "medium"}`, "risk: high", risk.Tap, 0},
		"equal yields":             {"risk: low", `{"requireUiConfirmation": false}`, "risk: low, requireUiConfirmation: true", risk.Tap, 0},
		"looser stays":             {"risk: medium", `{"risk": "low"}`, "risk: high", risk.Run, 1},
		"looser yields to a lock":  {"risk: high", `{"risk": "low"}`, "risk: high, locked: true", risk.Tap, 0},
		"tighter outlasts a lock":  {"risk: low", `{"risk": "high"}`, "risk: low, locked: true", risk.Tap, 0},
		"high ignores its buttons": {"requireUiConfirmation: true", `{"requireUiConfirmation": false}`, "risk: high", risk.Tap, 0},
	} {
		o, after := apply(t, nil, one(c.before), c.values), parse(t, one(c.after))
		if got := registry.NewRevision(after, o).Action("a").Decide(risk.Actor{}).Outcome; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got := registry.Compare(nil, after, o).HeldLooser; len(got) != c.heldLooser {
			t.Errorf("%s: held looser: %v", name, got)
		}
	}
}
