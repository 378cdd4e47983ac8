package words_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/words"
	"github.com/sayso-dev/sayso/risk"
)

func argument(value string) map[string]jsontext.Value {
	return map[string]jsontext.Value{"a": jsontext.Value(value)}
}

func TestAScopedArgumentMustStandInThePersonsOwnWords(t *testing.T) {
	t.Parallel()
	open := risk.Scope{"a": {MaxLength: new(99)}}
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
		if got := words.ContainAll(words.Own(c.message), open.ChosenValues(argument(c.value))); got != c.want {
			t.Errorf("%s in %q: %v", c.value, c.message, got)
		}
	}
	fixed := risk.Scope{"a": {Enum: []jsontext.Value{jsontext.Value(`"team"`)}}}
	if !words.ContainAll("mail them", fixed.ChosenValues(argument(`"team"`))) {
		t.Error("an argument that the scope fixes need not be said")
	}
}
