package risk_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/risk"
)

func scopeOf(t *testing.T, constraint string) risk.Scope {
	var c risk.Constraint
	if err := json.Unmarshal([]byte(constraint), &c); err != nil || c.Check() != nil {
		t.Fatal(err, c.Check())
	}
	return risk.Scope{"a": c}
}

func TestAScopeAllowsOnlyWhatItSays(t *testing.T) {
	t.Parallel()
	for constraint, values := range map[string]map[string]bool{
		`{"const":"team"}`:         {`"team"`: true, `["team"]`: true, `"Team"`: false, `["team","all"]`: false, `[]`: false, `null`: false},
		`{"enum":[1,"b"]}`:         {`1`: true, `"1"`: false, `["b",1]`: true},
		`{"pattern":"^a+$"}`:       {`"aa"`: true, `"aa\nb"`: false, `7`: false, `{"x":"aa"}`: false, `["aa","b"]`: false, `[["aa"]]`: false},
		`{"maximum":0.3}`:          {`0.3`: true, `0.30000000000000001`: false, `"0.1"`: false},
		`{"minimum":1}`:            {`1`: true, `0`: false, `true`: false},
		`{"maxLength":2}`:          {`"日本"`: true, `"abc"`: false, `1`: false},
		`{"const":["team","all"]}`: {`["team","all"]`: true, `["team"]`: false},
	} {
		scope := scopeOf(t, constraint)
		for value, want := range values {
			if got := scope.Allows(map[string]jsontext.Value{"a": jsontext.Value(value), "free": jsontext.Value(`1`)}); got != want {
				t.Errorf("%s allows %s: %v", constraint, value, got)
			}
		}
		if scope.Allows(nil) {
			t.Errorf("%s allows a call without the argument", constraint)
		}
	}
}
