package openapi_test

import (
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/internal/openapi"
	"github.com/sayso-dev/sayso/registry"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func imported(t *testing.T, spec string, options ...openapi.Options) *openapi.Result {
	t.Helper()
	return must(openapi.Import([]byte(spec), append(options, openapi.Options{})[0]))(t)
}

// withPaths makes a spec of the members of a flow mapping.
func withPaths(paths ...string) string {
	return "openapi: 3.1.0\npaths: {\n " + strings.Join(paths, ",\n ") + "}\n"
}

func yamlOf(t *testing.T, result *openapi.Result) string {
	t.Helper()
	return string(must(openapi.WriteYAML(result.Manifest))(t))
}

func parse(t *testing.T, manifest string) *registry.Manifest {
	t.Helper()
	parsed, _, err := configfile.ParseManifest([]byte(manifest))
	return must(parsed, err)(t)
}

func names(result *openapi.Result) string {
	var all []string
	for _, action := range result.Manifest.Actions {
		all = append(all, action.Name)
	}
	return strings.Join(all, " ")
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
