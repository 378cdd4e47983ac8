package registry

import (
	stdjson "encoding/json" // It writes the validator's numbers as they are, and sorts keys.

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// replaceQuadraticKeywords checks enum and uniqueItems with sets. The library compares a value with each of an
// enum's in turn, and its hash of an item ignores nesting, so that thousands of items can be made to collide.
func (v *validator) replaceQuadraticKeywords(s *jsonschema.Schema) {
	if s.Enum != nil {
		s.Extensions, s.Enum = append(s.Extensions, v.enum(s.Enum.Values)), nil
	}
	if s.UniqueItems {
		s.Extensions, s.UniqueItems = append(s.Extensions, keyword(v.uniqueItems)), false
	}
}

func (v *validator) enum(values []any) keyword {
	allowed := make(map[string]bool, len(values))
	for _, value := range values {
		allowed[textOf(value)] = true
	}
	return func(ctx *jsonschema.ValidatorContext, value any) {
		if text, enough := v.spendOnText(value); enough && !allowed[text] {
			ctx.AddError(&kind.Enum{Got: value, Want: values})
		}
	}
}

func (v *validator) uniqueItems(ctx *jsonschema.ValidatorContext, value any) {
	items, _ := value.([]any)
	places := make(map[string]int, len(items))
	for i, item := range items {
		text, enough := v.spendOnText(item)
		if !enough {
			return
		}
		if first, repeated := places[text]; repeated {
			ctx.AddError(&kind.UniqueItems{Duplicates: [2]int{first, i}})
			return
		}
		places[text] = i
	}
}

func (v *validator) spendOnText(value any) (text string, enough bool) {
	if v.stepsLeft < 0 {
		return "", false
	}
	text = textOf(value)
	return text, v.spend(1 + len(text)/bytesPerStep)
}

// textOf is the same for equal results of node.native, whose numbers have one spelling.
func textOf(value any) string {
	text, _ := stdjson.Marshal(value) // The value came from JSON.
	return string(text)
}
