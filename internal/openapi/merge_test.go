package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/openapi"
)

const notes = `openapi: 3.0.3
paths:
  /notes:
    get: {operationId: list, description: Lists., security: [{o: [read]}]}
    post: {operationId: add, summary: Add, parameters: [{name: size, in: query, schema: {maximum: 9}}]}
  /old: {delete: {operationId: wipe}}
`

func TestMerge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// edits and changes are old and new text by turns, in the manifest and in the spec.
		edits, changes []string
		names          string
		want           []string
		says           string
	}{
		"edits stay": {
			edits: []string{"name: add", "name: jot", "title: Add", "title: Jot", "risk: high", "risk: medium", "[read]", "[staff]", "maximum: 9", "maximum: 3"},
			names: "list jot wipe", want: []string{"title: Jot", "risk: medium", "[staff]", "maximum: 3"},
		},
		"the spec's changes arrive": {
			changes: []string{"Lists.", "Lists all.", "maximum: 9", "maximum: 20", "/old", "/older", "paths:", "paths:\n  /new: {get: {operationId: fresh}}"},
			names:   "list add wipe fresh", want: []string{"Lists all.", "maximum: 20", "path: /older"},
		},
		"an edit wins over a change": {
			edits: []string{"maximum: 9", "maximum: 3"}, changes: []string{"maximum: 9", "maximum: 20"},
			names: "list add wipe", want: []string{"maximum: 3"}, says: "add: keeps its edited parameters",
		},
		"the spec loosens nothing": {
			changes: []string{"[read]", "[]", "summary: Add", "summary: Add, x-sayso: {risk: low}"},
			names:   "list add wipe", want: []string{"[read]", "description: Add\n  risk: high"}, says: "add: stays stricter in its risk",
		},
		"the spec tightens an edit": {
			edits: []string{"[read]", "[staff]"}, changes: []string{"[read]", "[audit]"},
			names: "list add wipe", want: []string{"[staff, audit]"}, says: "list: could not keep its permissions as edited",
		},
		"a read that becomes a write": {
			changes: []string{"get: {operationId: list", "put: {operationId: list"},
			names:   "list add wipe", want: []string{"risk: high\n  permissions: [read]\n  http: {method: PUT"},
		},
		"removed and hand-written actions": {
			edits: []string{"name: wipe", "name: mine", "http: {method: DELETE, path: /old}", "kind: client"},
			names: "list add mine", want: []string{"kind: client"}, says: "removed them earlier (1):\n  wipe",
		},
		"an operation that is gone": {
			changes: []string{"  /old: {delete: {operationId: wipe}}", ""}, names: "list add wipe", says: "this spec has no DELETE /old",
		},
		"an operation that is now skipped": {
			changes: []string{"operationId: wipe", "operationId: wipe, x-sayso: {skip: true}"}, names: "list add", says: "wipe: could not be kept",
		},
		"a name that is taken": {
			edits: []string{"actions:", "actions:\n- {name: fresh}"}, changes: []string{"paths:", "paths:\n  /new: {get: {operationId: fresh}}"},
			names: "fresh list add wipe", says: "another action is named fresh",
		},
		"a summary whose argument is gone": {
			edits: []string{"title: Add", "summary: 'Add {size}'"}, changes: []string{"name: size", "name: count"},
			names: "list add wipe", want: []string{"count:"}, says: "add: could not keep its summary",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			edited := strings.NewReplacer(c.edits...).Replace(yamlOf(t, imported(t, notes)))
			spec := strings.NewReplacer(c.changes...).Replace(notes)
			result := imported(t, spec, openapi.Options{Existing: parse(t, edited)})
			merged := yamlOf(t, result)
			same(t, names(result), c.names)
			has(t, merged, c.want...)
			if has(t, result.Summary.String(), c.says); c.says == "" {
				same(t, fmt.Sprint(result.Summary.Merged), "[]")
			}
			same(t, yamlOf(t, imported(t, spec, openapi.Options{Existing: parse(t, merged)})), merged)
		})
	}
}

func TestAFilteredMergeLeavesTheRestAlone(t *testing.T) {
	t.Parallel()
	first := imported(t, notes, openapi.Options{Paths: []string{"/old"}})
	same(t, names(imported(t, notes, openapi.Options{Paths: []string{"/notes"}, Existing: first.Manifest})), "wipe list add")
}
