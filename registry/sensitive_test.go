package registry

import (
	"slices"
	"strings"
	"testing"
)

func entryWith(parameters string) *Entry {
	parameters = strings.ReplaceAll(parameters, "MARK", `"sensitive":true`)
	return NewRevision(&Manifest{Actions: []Action{{Name: "pay", Parameters: []byte(parameters)}}}, nil).Action("pay")
}

func TestAMarkIsFoundWhereverTheValidatorWouldApplyIt(t *testing.T) {
	const draft7, draft2019 = `"$schema":"http://json-schema.org/draft-07/schema#",`, `"$schema":"https://json-schema.org/draft/2019-09/schema",`
	const flat, list = `{"a":"SECRET","b":"plain"}`, `{"a":["plain","SECRET"]}`
	for name, c := range map[string]struct{ parameters, arguments string }{
		"$anchor":            {`{"properties":{"a":{"$ref":"#pin"},"b":{}},"$defs":{"p":{"$anchor":"pin",MARK}}}`, flat},
		"$id":                {`{"properties":{"a":{"$ref":"pin.json"},"b":{}},"$defs":{"p":{"$id":"pin.json",MARK}}}`, flat},
		"a pointer in a $id": {`{"properties":{"a":{"$ref":"o"},"b":{}},"$defs":{"o":{"$id":"o","$ref":"#/$defs/p","$defs":{"p":{MARK}}}}}`, flat},
		"an escaped pointer": {`{"properties":{"a":{"$ref":"#/$defs/p%20~1%25"},"b":{}},"$defs":{"p /%":{MARK}}}`, flat},
		"a pointer's index":  {`{"properties":{"a":{"$ref":"#/$defs/p/anyOf/0"},"b":{}},"$defs":{"p":{"anyOf":[{MARK}]}}}`, flat},
		"a draft-07 anchor":  {`{` + draft7 + `"properties":{"a":{"$ref":"#pin"},"b":{}},"definitions":{"p":{"$id":"#pin",MARK}}}`, flat},
		"beside a $ref":      {`{` + draft7 + `"properties":{"a":{"$ref":"#/definitions/p",MARK},"b":{}},"definitions":{"p":{}}}`, flat},
		"$dynamicRef": {`{"properties":{"a":{"$ref":"box"},"b":{}},"$defs":{"p":{"$dynamicAnchor":"t",MARK},
			"box":{"$id":"box","$dynamicRef":"#t","$defs":{"t":{"$dynamicAnchor":"t"}}}}}`, flat},
		"$recursiveRef": {`{` + draft2019 + `"$recursiveAnchor":true,"properties":{"a":{MARK},"b":{},"c":{"$recursiveRef":"#"}}}`, `{"c":` + flat + `}`},

		"a draft-07 tuple":      {`{` + draft7 + `"properties":{"a":{"items":[{},{MARK}]}}}`, list},
		"additionalItems":       {`{` + draft7 + `"properties":{"a":{"items":[{}],"additionalItems":{MARK}}}}`, list},
		"prefixItems":           {`{"properties":{"a":{"prefixItems":[{},{MARK}]}}}`, list},
		"unevaluatedItems":      {`{"properties":{"a":{"prefixItems":[{}],"unevaluatedItems":{MARK}}}}`, list},
		"contains":              {`{"properties":{"a":{"contains":{MARK}},"b":{}}}`, `{"a":["SECRET"],"b":"plain"}`},
		"dependentSchemas":      {`{"properties":{"b":{}},"dependentSchemas":{"b":{"properties":{"a":{MARK}}}}}`, flat},
		"dependencies":          {`{` + draft7 + `"properties":{"b":{}},"dependencies":{"b":{"properties":{"a":{MARK}}}}}`, flat},
		"if":                    {`{"properties":{"b":{}},"if":{"properties":{"a":{MARK}}}}`, flat},
		"a pattern and a name":  {`{"properties":{"a":{},"b":{}},"patternProperties":{"^a":{MARK}}}`, flat},
		"unevaluatedProperties": {`{"properties":{"b":{}},"unevaluatedProperties":{MARK}}`, flat},
		"propertyNames":         {`{"properties":{"a":{"propertyNames":{MARK}}}}`, `{"a":{"SECRET":"plain"}}`},

		"a misspelt name":         {`{"properties":{"iban":{MARK},"note":{}}}`, `{"ibna":"SECRET","note":"plain"}`},
		"another word for it":     {`{"properties":{"iban":{MARK},"amount":{}}}`, `{"account":"SECRET","amount":"plain"}`},
		"a misspelt parent":       {`{"properties":{"card":{"properties":{"pin":{MARK},"label":{}}}}}`, `{"crad":{"pin":"SECRET","label":"plain"}}`},
		"misspelt among any":      {`{"properties":{"iban":{MARK}},"additionalProperties":true}`, `{"IBAN":"SECRET","colour":"plain"}`},
		"wrapped":                 {`{"properties":{"a":{MARK},"b":{},"args2":{}}}`, `{"args":` + flat + `}`},
		"text in place of a list": {`{"properties":{"a":{"type":"array","items":{MARK}},"b":{}}}`, flat},
	} {
		masked, hidden := entryWith(c.parameters).Mask([]byte(c.arguments))
		if strings.Contains(string(masked), "SECRET") || !slices.Equal(hidden, []string{"SECRET"}) {
			t.Errorf("%s: got %s, hiding %q", name, masked, hidden)
		}
	}
}

func TestWhatIsInDoubtIsHiddenInItsOwnCallOnly(t *testing.T) {
	pay := entryWith(`{"properties":{"iban":{MARK},"amount":{}}}`)
	for arguments, want := range map[string]string{
		`{"iban":"SECRET","amont":420}`: `{"iban":"[masked]","amont":"[masked]"}`,
		`{"amount":420,"iban":"SECRET`:  `"[masked]"`,
		`{"iban":["SECRET"],"amount":`:  `"[masked]"`,
	} {
		if masked, hidden := pay.Mask([]byte(arguments)); string(masked) != want || !slices.Equal(hidden, []string{"SECRET"}) {
			t.Errorf("%s: got %s, hiding %q", arguments, masked, hidden)
		}
	}
}

func TestACallOfAnUnknownActionIsMaskedAsTheActionsThatItMayMean(t *testing.T) {
	actions := NewRevision(&Manifest{Actions: []Action{
		{Name: "refund", Parameters: []byte(`{"properties":{"order":{}}}`)},
		{Name: "set_pin", Parameters: []byte(`{"properties":{"pin":{"sensitive":true},"card":{}}}`)},
	}}, nil).Actions()
	for _, c := range []struct {
		name, arguments, want string
		sensitive             []string
	}{
		{"setPin", `{"pinn":"SECRET","card":"work"}`, `{"pinn":"[masked]","card":"work"}`, []string{"SECRET"}},
		{"refunds", `{"order":"A-1","pin":"SECRET"}`, `{"order":"A-1","pin":"[masked]"}`, []string{"SECRET"}},
		{"refunds", `{"order":"A-1","code":"SECRET"}`, `{"order":"A-1","code":"[masked]"}`, nil},
	} {
		if masked, sensitive := MaskUnknown(c.name, []byte(c.arguments), actions); string(masked) != c.want || !slices.Equal(sensitive, c.sensitive) {
			t.Errorf("%s %s: got %s, hiding %q", c.name, c.arguments, masked, sensitive)
		}
	}
	if masked, _ := MaskUnknown("other", []byte(`{"a":1}`), actions[:1]); string(masked) != `{"a":1}` {
		t.Errorf("an app with no sensitive argument got %s", masked)
	}
}

func TestAMisspellingIsFoundInEveryItemOfALongList(t *testing.T) {
	pay := entryWith(`{"properties":{"cards":{"items":{"properties":{"pin":{MARK},"label":{}}}}}}`)
	for _, count := range []int{100, 15_000} {
		masked, _ := pay.Mask([]byte(`{"cards":[` + strings.Repeat(`{"pinn":"SECRET"},`, count) + `{}]}`))
		if strings.Contains(string(masked), "SECRET") {
			t.Errorf("a list of %d is not masked to its end", count)
		}
	}
}
