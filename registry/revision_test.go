package registry_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

func TestActionsAreFoundByName(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 127)
	names := []string{"orders_get", "orders.get", long + "a", long + "b", long[:64]}
	r := registry.NewRevision(parse(t, "actions:\n- name: "+strings.Join(names, "\n- name: ")), nil)
	for i, name := range names {
		e := r.Actions()[i]
		if r.Action(name) != e {
			t.Errorf("%s: got %s", name, e.Name)
		}
	}
	if got := r.Action("invented").Decide(risk.Actor{}); got.Outcome != risk.Deny || got.Reason != risk.UnknownAction {
		t.Errorf("got %+v", got)
	}
}

func TestShape(t *testing.T) {
	t.Parallel()
	shape := entry(t, "parameters: {type: object, properties: {a: {maximum: 10}, b: {}}}").Shape
	for keys, same := range map[string]bool{
		"title: x, risk: low, parameters: {properties: {b: {}, a: {maximum: 10.0}}, type: object}": true,
		"parameters: {properties: {a: {maximum: 11}, b: {}}}":                                      false,
		"kind: client, parameters: {properties: {a: {maximum: 10}, b: {}}}":                        false,
	} {
		if (entry(t, keys).Shape == shape) != same {
			t.Errorf("%s: want the same shape to be %v", keys, same)
		}
	}
}

func TestAManifestBuiltInCodeGetsSafeDefaults(t *testing.T) {
	t.Parallel()
	m := &registry.Manifest{Actions: []registry.Action{{Name: "a", Permissions: []string{"p"}}, {Name: "broken", Parameters: []byte("{")}}}
	r := registry.NewRevision(m, nil)
	m.Actions[0].Permissions[0] = "changed afterwards"
	if e := r.Action("a"); e.Shape != entry(t, "").Shape || e.Decide(risk.Actor{Permissions: []string{"p"}}).Outcome != risk.Tap {
		t.Errorf("got %+v", e)
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := r.Action("a").Freeze([]byte("{}")); err != nil {
				t.Error(err)
			}
			if _, err := r.Action("broken").Freeze([]byte("{}")); err == nil {
				t.Error("arguments passed a broken schema")
			}
		})
	}
	group.Wait()
}
