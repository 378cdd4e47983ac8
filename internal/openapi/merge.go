package openapi

import (
	"cmp"
	"slices"

	"github.com/sayso-dev/sayso/registry"
)

// merger brings an import into an existing manifest. The records of the last import let it tell a
// person's edit from a change in the spec, and an action that they removed from one that is new.
type merger struct {
	summary *Summary
	actions []registry.Action
	records []record
	// byKey has the actions of each method and path, and byName every action.
	byKey  map[string][]int
	byName map[string]int
	// recorded finds a record by its key, or by its name once its key has left the spec.
	recorded map[string]int
}

// merge returns the existing manifest, which may be nil, with the imports in it.
func merge(existing *registry.Manifest, imports []converted, all []*operation, summary *Summary) *registry.Manifest {
	manifest := *cmp.Or(existing, &registry.Manifest{})
	m := merger{
		summary: summary, actions: slices.Clone(manifest.Actions), records: readRecords(manifest.Imported),
		byKey: map[string][]int{}, byName: map[string]int{}, recorded: map[string]int{},
	}
	inSpec := map[string]bool{}
	for _, op := range all {
		inSpec[op.key()] = true
	}
	for i, action := range m.actions {
		if m.byName[action.Name] = i; action.HTTP != nil {
			m.byKey[keyOf(&action)] = append(m.byKey[keyOf(&action)], i)
		}
	}
	for i, r := range m.records {
		if m.recorded[r.key] = i; !inSpec[r.key] {
			m.recorded[r.name] = i
		}
	}
	for _, c := range imports {
		if !c.repeated {
			m.add(c)
		}
	}
	m.actions = slices.DeleteFunc(m.actions, func(action registry.Action) bool { return action.Name == "" })
	for _, action := range m.actions {
		if action.HTTP == nil || inSpec[keyOf(&action)] {
			continue
		}
		if _, imported := m.recorded[keyOf(&action)]; imported {
			m.report(action.Name, "is kept, but this spec has no %s: remove it if the API has none either", keyOf(&action))
		}
	}
	manifest.Actions, manifest.Imported = m.actions, nil
	for _, r := range m.records {
		manifest.Imported = append(manifest.Imported, r.String())
	}
	return &manifest
}

func keyOf(action *registry.Action) string { return action.HTTP.Method + " " + action.HTTP.Path }

func (m *merger) report(action, format string, args ...any) {
	m.summary.Merged = append(m.summary.Merged, note(action, format, args...))
}

func (m *merger) add(c converted) {
	place, known := m.recorded[c.key()]
	if !known {
		place, known = m.recorded[c.name]
	}
	last := record{key: c.key(), name: c.name}
	if known {
		last = m.records[place]
	}
	current := m.find(last, known)
	_, nameTaken := m.byName[c.name]
	switch {
	case c.action == nil:
		if current != nil && known {
			m.report(current.Name, "could not be kept, since its operation is now skipped")
			delete(m.byName, current.Name)
			*current = registry.Action{}
		}
		return
	case current != nil:
		m.update(current, c.action, last)
	case known:
		m.summary.LeftOut = append(m.summary.LeftOut, c.name)
		m.summary.LeftOutActions = append(m.summary.LeftOutActions, *c.action)
	case nameTaken:
		m.summary.Skipped = append(m.summary.Skipped, note(c.key(), "another action is named %s: rename one", c.name))
		return
	default:
		m.byName[c.name] = len(m.actions)
		m.actions = append(m.actions, *c.action)
		m.summary.Added = append(m.summary.Added, c.name)
	}
	if known {
		m.records[place] = recordOf(c)
	} else {
		m.records = append(m.records, recordOf(c))
	}
}

// find returns the action that stands for an operation, whatever it has been renamed to, or nil.
func (m *merger) find(last record, known bool) *registry.Action {
	named, exists := m.byName[last.name]
	candidates := m.byKey[last.key]
	sameNameAndKey := exists && slices.Contains(candidates, named)
	keyWasEdited := exists && known && m.actions[named].HTTP != nil && candidates == nil
	switch {
	case sameNameAndKey || keyWasEdited:
		return &m.actions[named]
	case candidates != nil && m.actions[candidates[0]].HTTP != nil:
		return &m.actions[candidates[0]]
	}
	return nil
}

// update copies into current each aspect that the spec has changed and nobody has edited. An edit is
// overruled only where the spec's policy has become stricter.
func (m *merger) update(current, fromSpec *registry.Action, last record) {
	next := *current
	for i, a := range aspects {
		now, wanted := a.digest(current), a.digest(fromSpec)
		specUnchanged := last.digests != nil && last.digests[i] == wanted
		if now == wanted || specUnchanged {
			continue
		}
		switch edited := last.digests == nil || last.digests[i] != now; {
		case last.digests == nil:
			m.report(current.Name, "keeps its %s, where the spec differs", a.name)
		case a.policy:
			if a.adopt(&next, fromSpec); a.digest(&next) != wanted {
				m.report(current.Name, "stays stricter in its %s than the spec now is", a.name)
			}
			if edited && a.digest(&next) != now {
				m.report(current.Name, "could not keep its %s as edited, since the spec is now stricter", a.name)
			}
		case edited:
			m.report(current.Name, "keeps its edited %s, though the spec's changed too", a.name)
		default:
			a.adopt(&next, fromSpec)
		}
	}
	if next.Summary != "" {
		if _, err := validated(next); err != nil {
			m.report(current.Name, "could not keep its summary: %v", err)
			next.Summary = ""
		}
	}
	*current = next
}
