package registry

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/risk"
)

// setupLoosenings lists each way in which a new setup trusts more than the old.
func setupLoosenings(old, now *Setup) (ways []string) {
	if !old.HasLevels() {
		return nil
	}
	if !now.HasLevels() {
		return []string{"there are no assistants any more, so levels no longer limit anyone"}
	}
	for _, assistant := range now.Assistants {
		was := old.Assistant(assistant.Name)
		if was == nil {
			continue
		}
		if from, to := was.Trust(), assistant.Trust(); to > from {
			ways = append(ways, fmt.Sprintf("the assistant %s may do more unasked: its level goes from %d to %d", was.Name, from, to))
		} else if to < from {
			ways = append(ways, fmt.Sprintf("more users may talk to the assistant %s: its level goes from %d to %d", was.Name, from, to))
		}
		losesLimit := was.Actions != nil && assistant.Actions == nil
		gainsAction := slices.ContainsFunc(assistant.Actions, func(name string) bool { return !was.Has(name) })
		if losesLimit || gainsAction {
			ways = append(ways, fmt.Sprintf("the assistant %s has more actions", was.Name))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(now.Speakers)) {
		level, _ := risk.ParseLevel(key)
		raises := func(who string, person Person) {
			if old.LevelOf(person) < level {
				ways = append(ways, fmt.Sprintf("%s is raised to %s", Visible(who), level.Name()))
			}
		}
		speakers := now.Speakers[key]
		if speakers.Everyone {
			raises("everyone", Person{})
		}
		for _, role := range speakers.Roles {
			raises("the role "+role, Person{Roles: []string{role}})
		}
		for _, user := range speakers.Users {
			raises("the user "+user, personNamed(user))
		}
	}
	return ways
}

func setupEdits(old, now *Setup) (found []Edit) {
	texts := func(s *Setup) []string {
		document := func(set bool, value any) string {
			if !set {
				return ""
			}
			data, _ := json.Marshal(value, json.Deterministic(true))
			return string(data)
		}
		return []string{
			s.Instructions, document(s.HasLevels(), s.Assistants), document(len(s.Speakers) > 0, s.Speakers), document(s.Memory, true), document(s.Routines, true),
		}
	}
	before, after := texts(old), texts(now)
	for i, key := range []string{"instructions", "assistants", "speakers", "memory", "routines"} {
		if before[i] != after[i] {
			found = append(found, Edit{key, before[i], after[i]})
		}
	}
	return found
}
