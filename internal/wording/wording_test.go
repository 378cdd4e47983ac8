package wording

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/registry"
)

func manifest(title string) *registry.Manifest {
	return &registry.Manifest{
		Setup:   registry.Setup{Instructions: "Be brief.\n", Assistants: []registry.Assistant{{Name: "clerk"}}},
		Actions: []registry.Action{{Name: "refund", Title: title}},
	}
}

func TestAnEditIsTidiedOrRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key        Key
		text, want string
	}{
		{Instructions, " One.\r\nTwo. ", "One.\nTwo."},
		{Instructions, "Be brief.", "a reset"},
		{Instructions, "a\x00", "control character"},
		{Suggestions, "a \n\n b", "a\nb"},
		{Suggestions, strings.Repeat("a\n", 9) + "b", "a\nb"},
		{Suggestions, "1\n2\n3\n4\n5\n6\n7\n8\n9", "Keep 8"},
		{Greeting, " ", "it is empty"},
		{Greeting, strings.Repeat("é", 201), "200 characters"},
		{"actions/refund/title", "a\nb", "one line"},
		{"assistants/clerk/guestInstructions", "Be kind.", "Be kind."},
		{"actions/refund/risk", "low", "has no text"},
		{"actions/sayso_search/title", "a", "has no text"},
		{"assistants//instructions", "a", "has no text"},
	} {
		got := "a reset"
		if edit, err := (Edit{Key: c.key, Text: &c.text}).Checked(manifest("Refund"), nil); err != nil {
			got = err.Error()
		} else if edit.Text != nil {
			got = *edit.Text
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got %q, want %q", c.key, c.text, got, c.want)
		}
	}
}

func TestAPublishBeneathAnOverrideIsNamed(t *testing.T) {
	t.Parallel()
	before := manifest("Refund")
	set, _, err := Set{}.With(before, Texts{"actions/refund/title": new("Pay back"), "assistants/clerk/instructions": new("Smile.")}.Edits(0), Change{By: "ada"})
	if live := set.Apply(before); err != nil || live.Actions[0].Title != "Pay back" || live.Assistants[0].Instructions != "Smile." {
		t.Fatal(live, err)
	}
	if before.Actions[0].Title != "Refund" || before.Assistants[0].Instructions != "" {
		t.Error("the published manifest was changed")
	}
	for want, after := range map[string]*registry.Manifest{
		"[]": manifest("Refund"), "ada has overridden it": manifest("Repay"), "Reset the override": manifest("Pay back"), "no longer published": {Setup: before.Setup},
	} {
		if got := fmt.Sprint(set.Warnings(before, after)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	huge := Set{Instructions: {Key: Instructions, Text: new(strings.Repeat("a", registry.MaxManifestBytes))}}
	if set.CheckSize(before) != nil || huge.CheckSize(before) == nil {
		t.Error("only the wording that makes the manifest too large must be refused")
	}
}
