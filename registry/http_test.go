package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/registry"
)

func parseHTTP(http string) (*registry.Manifest, error) {
	manifest, _, err := configfile.ParseManifest([]byte(`actions: [{name: a, risk: low, parameters: {properties: {id: {}, more: {}}}, http: ` + http + `}]`))
	return manifest, err
}

func entryWithHTTP(t *testing.T, http string) (*registry.Manifest, *registry.Entry) {
	t.Helper()
	manifest, err := parseHTTP(http)
	if err != nil {
		t.Fatal(err)
	}
	return manifest, registry.NewRevision(manifest, nil).Action("a")
}

func TestABadHTTPKeyIsRefused(t *testing.T) {
	t.Parallel()
	for http, cause := range map[string]string{
		`{method: GET, path: "https://other.example/a"}`:                        "no host",
		`{method: GET, path: "//other.example/a"}`:                              "no host",
		`{method: GET, path: "{id}"}`:                                           "no host",
		`{method: GET, path: /a/%2E%2e/b}`:                                      "no host",
		`{method: GET, path: "/a?b={id}"}`:                                      "no host",
		`{method: GET, path: "/a/{ids}"}`:                                       `{ids} names no parameter: the nearest is "id"`,
		`{method: CONNECT, path: /a}`:                                           "must be one of",
		`{method: GET, path: /a, headers: {}}`:                                  "unknown key",
		`{method: GET, path: /a, arguments: [{name: id, in: header}]}`:          "cannot set a header",
		`{method: GET, path: /a, arguments: [{name: id, in: query, as: more}]}`: "two arguments",
		`{method: PUT, path: /a, arguments: [{name: id, in: field}]}`:           "contentType: is required",
		`{method: PUT, path: /a, contentType: "a/b\r\nX: +json"}`:               "must be a JSON, form or text type",
		`{method: GET, path: /a}, preview: true`:                                "neither",
	} {
		if _, err := parseHTTP(http); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%s: got %v, want %q", http, err, cause)
		}
	}
}

func TestTheGateRefusesArgumentsThatWouldLeaveTheirPlace(t *testing.T) {
	t.Parallel()
	_, entry := entryWithHTTP(t, `{method: GET, path: "/a/{id}/b?mode=safe"}`)
	for _, id := range []string{`""`, `"."`, `".."`, `"..;x"`, `"a/b"`, `"a\\b"`, `"%2e%2E"`, `"%252f"`, `"a\r\nX: y"`, `null`, `[]`, `["a",".."]`, `"1","more":{"mode":"x"}`} {
		if _, err := entry.Freeze([]byte(`{"id":` + id + `}`)); err == nil {
			t.Errorf("%s passed", id)
		}
	}
	frozen, err := entry.Freeze([]byte(`{"id":"v1..2@x?y=1#z","more":{"page":2}}`))
	if err != nil {
		t.Fatal(err)
	}
	if request, _ := entry.HTTP.Encode(frozen); request.Path != "/a/v1..2%40x%3Fy%3D1%23z/b" || request.Query != "mode=safe&page=2" {
		t.Errorf("got %+v", request)
	}
}

func TestAChangedRequestIsAChangedAction(t *testing.T) {
	t.Parallel()
	before, was := entryWithHTTP(t, `{method: GET, path: /a}`)
	for http, looser := range map[string]int{`{method: GET, path: /b}`: 0, `{method: DELETE, path: /a}`: 1} {
		after, now := entryWithHTTP(t, http)
		if report := registry.Compare(before, after, nil); fmt.Sprint(report.Changed) != "[a: http]" || len(report.Looser) != looser || now.Shape == was.Shape {
			t.Errorf("%s: shape %s after %s, and %v", http, now.Shape, was.Shape, report)
		}
	}
}
