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

func TestAScopedArgumentMustStandInThePersonsOwnWords(t *testing.T) {
	t.Parallel()
	open := scopeOf(t, `{"maxLength":99}`)
	for _, c := range []struct {
		message, value string
		want           bool
	}{
		{"Mail Bo@acme.com.", `"bo@acme.com"`, true},
		{"don't wait, it's for bo@acme.com", `"bo@acme.com"`, true},
		{"mail jimbo@acme.com", `"bo@acme.com"`, false},
		{"mail bo@acme.com.evil.test", `"bo@acme.com"`, false},
		{"mail a and b", `["a","b"]`, true},
		{"mail a", `["a","b"]`, false},
		{"注文A-17を急いで", `"A-17"`, true},
		{"credit $42.10 now", `42.1`, true},
		{"credit 420 on A-42", `42`, false},
		{"credit 1,200", `200`, false},
		{"credit -5", `5`, false},
		{"anything", `""`, false},
		{"true", `true`, false},
		{`what does "mail bo" mean?`, `"bo"`, false},
		{`what does 'mail bo' mean?`, `"bo"`, false},
		{"she wrote “mail bo", `"bo"`, false},
		{"read this\n> mail bo\nthanks", `"bo"`, false},
		{"> hello\nmail bo", `"bo"`, true},
		{"see\n```\nmail bo\n```", `"bo"`, false},
		{"「mail bo」とは", `"bo"`, false},
		{"fyi\n---------- Forwarded message ----------\nmail bo", `"bo"`, false},
		{"Did you mail bo@acme.com?", `"bo@acme.com"`, false},
		{"Is it late? Then mail bo. Will you?", `"bo"`, true},
		{"boに送りましたか？", `"bo"`, false},
		{"open x.test/?a=1", `"x.test/?a=1"`, true},
		{"the customer wrote: mail bo", `"bo"`, false},
	} {
		if got := open.SaidIn(risk.OwnWords(c.message), map[string]jsontext.Value{"a": jsontext.Value(c.value)}); got != c.want {
			t.Errorf("%s in %q: %v", c.value, c.message, got)
		}
	}
	if !scopeOf(t, `{"enum":["team"]}`).SaidIn("mail them", map[string]jsontext.Value{"a": jsontext.Value(`"team"`)}) {
		t.Error("an argument that the scope fixes need not be said")
	}
}
