package jsondepth

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestWhatLiesTooDeepBecomesText(t *testing.T) {
	t.Parallel()
	for document, want := range map[string]string{
		`{"a":[1,2]}`:                   `{"a":[1,2]}`,
		`{"a":[[1],{"b":"c"}],"d":[3]}`: `{"a":["[1]","{\"b\":\"c\"}"],"d":[3]}`,
		`["[[[", "\"[[[", "\\", [[]]]`:  `["[[[", "\"[[[", "\\", ["[]"]]`,
		`[[[[[["]"]]]]]]`:               `[["[[[[\"]\"]]]]"]]`,
		`[[[[[[`:                        `[[`,
	} {
		if got := flatten(document, 2); got != want {
			t.Errorf("flatten(%s) = %s, want %s", document, got, want)
		}
	}
}

func TestAnyDepthCanBeWrittenAgain(t *testing.T) {
	t.Parallel()
	for _, depth := range []int{Max, Max + 1, 9_999, 10_000, 1_000_000} {
		document := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		flat := Flatten(document)
		if unchanged := flat == document; unchanged != (depth == Max) {
			t.Errorf("at depth %d, unchanged is %t", depth, unchanged)
		}
		row := `{"result":` + flat + `}`
		if !jsontext.Value(row).IsValid() || FlattenStored(row) != row {
			t.Errorf("at depth %d the value cannot be stored and read back", depth)
		}
	}
}
