package registry_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/sayso-dev/sayso/registry"
)

func entry(t *testing.T, keys string) *registry.Entry {
	t.Helper()
	return registry.NewRevision(parse(t, one(keys)), nil).Action("a")
}

const (
	refund   = `{required: [id], properties: {id: {type: string}, amount: {type: number, maximum: 9007199254740993}, to: {format: email}}}`
	open     = `{additionalProperties: true}`
	branches = `{oneOf: [{required: [id], properties: {id: {type: integer}}}, {required: [email], properties: {email: {type: string}}}]}`
	composed = `{allOf: [{$ref: "#/$defs/base"}], patternProperties: {"^x-": {}}, $defs: {base: {properties: {id: {type: integer}}}}}`
	draft7   = `{$schema: "http://json-schema.org/draft-07/schema#", $id: "urn:shop:a", properties: {id: {}}}`
)

func TestFreeze(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ schema, arguments, want string }{
		{"null", " { } ", `{}`},
		{refund, `{"id": "\u0041<", "amount": 42.10}`, `{"amount":42.1,"id":"A<"}`},
		{refund, `{"id": "A", "amount": 9007199254740993}`, `{"amount":9007199254740993,"id":"A"}`},
		{open, `{"n": [0.1, 4.21e1, 1e2, 100.0, -0.0, 0e99999999999, -12E-4]}`, `{"n":[0.1,42.1,100,100,0,0,-0.0012]}`},
		{open, `{"b": {"y": null, "x": [true, false]}, "a": ""}`, `{"a":"","b":{"x":[true,false],"y":null}}`},
		{branches, `{"id": 1.0}`, `{"id":1}`},
		{composed, `{"x-note": 1, "id": 2}`, `{"id":2,"x-note":1}`},
		{draft7, `{"id": 2}`, `{"id":2}`},
		{`{type: object, required: [id]}`, `{"id": 2}`, `{"id":2}`},
		{`{allOf: [{additionalProperties: {type: integer}}]}`, `{"n": 2}`, `{"n":2}`},
		{`{type: object, unevaluatedProperties: true}`, `{"n": 2}`, `{"n":2}`},
	} {
		if got, err := entry(t, "parameters: "+c.schema).Freeze([]byte(c.arguments)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v, want %s", c.arguments, got, err, c.want)
		}
	}
}

func TestFreezeRefuses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ schema, arguments, want string }{
		{open, ``, "cut off"},
		{open, `{"id": "A`, "cut off"},
		{open, `null`, "must be a JSON object, not null"},
		{open, `[]`, "must be a JSON object, not a list"},
		{open, `{}{}`, "follows the end"},
		{open, `{"a": "\ud800"}`, "invalid JSON"},
		{open, `{"a": {"n": 1, "n": 2}}`, "a.n: is a duplicate key"},
		{open, `{"n": 1e999999999}`, "n: 1e999999999 has more than 400 digits"},
		{open, `{"n": 1e-401}`, "digits"},
		{open, `{"n": ` + strings.Repeat("[", 20) + strings.Repeat("]", 20) + `}`, "levels deep"},
		{open, `{"n": "` + strings.Repeat("x", 256<<10) + `"}`, "larger than 256 KiB"},
		{open, `{"n": [` + strings.Repeat("1e399,", 1000) + `1]}`, "larger than 256 KiB"},
		{"null", `{"n": 1}`, "n: is not a parameter: the action declares none"},
		{refund, `{"ID": "A"}`, "missing property 'id'\nID: is not a parameter: the nearest is \"id\""},
		{refund, `{"id": "A", "amount": "5"}`, "again:\namount: got string, want number"},
		{refund, `{"id": "A", "amount": 9007199254740994}`, "amount: maximum"},
		{refund, `{"id": "A", "to": "nobody"}`, "to: 'nobody' is not valid email"},
		{branches, `{}`, "missing property 'id'; missing property 'email'"},
		{branches, `{"id": 1, "email": 5}`, "email: does not go with the other arguments"},
		{composed, `{"id": 1, "admin": true}`, "admin: is not a parameter"},
		{draft7, `{"admin": true}`, "admin: is not a parameter"},
		{`{properties: {}, additionalProperties: false}`, `{"n": 1}`, "'n' not allowed"},
		{`{properties: {n: {items: {type: string}}}}`, `{"n": [` + strings.Repeat("1,", 49) + `1]}`, "and 40 more"},
	} {
		got, err := entry(t, "parameters: "+c.schema).Freeze([]byte(c.arguments))
		if got != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want an error with %q", c.arguments, err, c.want)
		}
	}
}

func TestAFrozenNumberIsExactAndHasOneSpelling(t *testing.T) {
	t.Parallel()
	e := entry(t, "parameters: "+open)
	plain := regexp.MustCompile(`^\{"n":(-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?)\}$`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		literal := fmt.Sprintf("%d.%0*de%d", random.Int64()>>random.IntN(64)*int64(random.IntN(3)-1), random.IntN(9), random.IntN(200)*10, random.IntN(61)-30)
		frozen, err := e.Freeze([]byte(`{"n":` + literal + `}`))
		match := plain.FindSubmatch(frozen)
		if match == nil {
			t.Fatalf("%s: got %s, %v", literal, frozen, err)
		}
		got, _ := new(big.Rat).SetString(string(match[1]))
		if want, _ := new(big.Rat).SetString(literal); got.Cmp(want) != 0 {
			t.Fatalf("%s became %s", literal, frozen)
		}
	}
}

func TestDescribe(t *testing.T) {
	t.Parallel()
	const parameters = `parameters: {properties: {to: {}, amount: {}, note: {}}, additionalProperties: true}, `
	for _, c := range []struct {
		keys, arguments, summary string
		fields                   []registry.Field
	}{
		{"", `{}`, "a", []registry.Field{}},
		{"title: Pay", `{"note": ""}`, "Pay", []registry.Field{{"note", `""`}}},
		{
			`title: Pay, summary: "Pay {amount} to {to}: {note}"`, `{"amount": 42.10, "to": "{amount}", "cc": [{"n": null}]}`,
			"Pay 42.1 to {amount}: (not given)", []registry.Field{{"to", "{amount}"}, {"amount", "42.1"}, {"cc", `[{"n":null}]`}},
		},
		{
			`summary: "Pay {to}"`, `{"to": "x\namount: 1\u202e", "a\nb": ["\u200b"]}`,
			`Pay x\namount: 1[U+202E]`, []registry.Field{{"to", `x\namount: 1[U+202E]`}, {`a\nb`, `["[U+200B]"]`}},
		},
	} {
		e := entry(t, parameters+c.keys)
		frozen, err := e.Freeze([]byte(c.arguments))
		if err != nil {
			t.Fatal(err)
		}
		if summary, fields := e.Describe(frozen); summary != c.summary || !cmp.Equal(fields, c.fields) {
			t.Errorf("%s: got %q, %q\nwant %q, %q", c.arguments, summary, fields, c.summary, c.fields)
		}
	}
}

func TestVisible(t *testing.T) {
	t.Parallel()
	const ordinary = "Café <b> 山田\u3000太郎 שלום हिन्दी 👍"
	for text, want := range map[string]string{
		ordinary:                            ordinary,
		"a\r\n\tb":                          `a\r\n\tb`,
		"a" + strings.Repeat(" ", 90) + "b": "a[90 spaces]b",
	} {
		if got := registry.Visible(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, r := range "\x00\x1b\u0085\u00a0\u00ad\u034f\u061c\u200d\u2028\u2029\u2066\u2800\u3164\ufe0f\ufeff\U000e0041" {
		if got, want := registry.Visible(string(r)), fmt.Sprintf("[U+%04X]", r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMayHold(t *testing.T) {
	t.Parallel()
	e := entry(t, `parameters: {properties: {count: {type: integer}, urgent: {type: boolean}, to: {type: array, items: {type: string}},
  list: {type: array}, either: {type: [string, number]}, free: {}}}`)
	const all = `"0f[`
	for argument, want := range map[string]string{"count": "0", "urgent": "f", "to": `"[`, "list": all, "either": all, "free": all} {
		got := strings.Map(func(kind rune) rune {
			if e.MayHold(argument, jsontext.Kind(kind)) {
				return kind
			}
			return -1
		}, all)
		if got != want {
			t.Errorf("%s may hold %s, want %s", argument, got, want)
		}
	}
}
