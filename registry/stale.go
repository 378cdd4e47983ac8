package registry

import (
	"fmt"
	"slices"
)

// Standing is what decides how one action may be used: how it is published, and its overrides.
type Standing struct {
	// Action is nil if it is not published.
	Action    *Action
	Overrides Overrides
}

// standingKeys are the published keys that someone weighs when they override an action.
var standingKeys = []string{"permissions", "risk", "requireConfirmation", "requireUiConfirmation", "locked"}

// Since lists what someone who saw the action as it stood before has not seen. Each path is a key or a setting.
func (s Standing) Since(before Standing) (unseen Problems) {
	add := func(path, format string, args ...any) {
		unseen = append(unseen, Problem{path, Visible(fmt.Sprintf(format, args...))})
	}
	switch {
	case before.Action == nil && s.Action != nil:
		add("", "the action was added by a publish")
	case before.Action != nil && s.Action == nil:
		add("", "the action was removed by a publish")
	case s.Action != nil:
		for _, edit := range edits(before.Action, s.Action) {
			if slices.Contains(standingKeys, edit.Key) {
				add(edit.Key, "was changed by a publish, from %s to %s", edit.shown(edit.Before), edit.shown(edit.After))
			}
		}
	}
	for _, setting := range allSettings {
		switch old, now := before.Overrides.For(setting), s.Overrides.For(setting); {
		case now == nil && old != nil:
			add(string(setting), "was reset to the published value")
		case now != nil && (old == nil || old.Value != now.Value || !old.At.Equal(now.At)):
			add(string(setting), "was set to %s by %s%s", now.Value, now.By, now.why())
		}
	}
	return unseen
}

// shown names a value of one of the standingKeys.
func (e Edit) shown(value string) string {
	switch {
	case value != "":
		return value
	case e.Key == "permissions":
		return "none"
	default:
		return string(off)
	}
}
