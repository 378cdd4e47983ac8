package registry

import (
	"reflect"
	"strings"
	"testing"
)

func TestFoldingActionsChangesNothingThatAManifestGives(t *testing.T) {
	nested := func(levels int) string {
		return `{"name": "b", "parameters": {"default": ` + strings.Repeat("[", levels) + strings.Repeat("]", levels) + `}}`
	}
	for _, second := range []string{
		"{\"name\": \"b\",\n\"parameters\": {\"properties\": {\"id\":\n{\"typ\": \"string\"}}}}",
		"{\n\"name\": \"a\"}",
		"{\"name\": \"b\",\n\"kind\": 1}",
		"{\"name\": \"b\",\n\"name\": \"c\"}",
		`{"name": "b", "parameters": {"default": 1e9999}}`,
		`"b"`, nested(60), nested(61),
	} {
		text := []byte("{\"actions\": [\n{\"name\": \"a\"}\n,\n" + second + "]}")
		whole, _ := ReadJSON(text)
		folded, _ := ReadManifestJSON(text)
		if first := folded.n.get("actions").items[0]; first.members != nil {
			t.Fatal("an ordinary action is held as nodes")
		}
		want, wantWarnings, wantErr := ParseTree(whole, nil)
		got, warnings, err := ParseTree(folded, nil)
		if !reflect.DeepEqual([]any{got, warnings, err}, []any{want, wantWarnings, wantErr}) {
			t.Errorf("%s: got %v, %v, want %v, %v", second, warnings, err, wantWarnings, wantErr)
		}
	}
}
