package delegate

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/store"
)

// quotes returns the values in a proposed scope, as arguments of the delegated action. A name is repeated for each of
// its values. The call has not been checked yet, so this takes whatever it can read.
func quotes(arguments jsontext.Value) (action string, quoted jsontext.Value) {
	var members [][]byte
	gjson.GetBytes(arguments, "scope").ForEach(func(name, constraint gjson.Result) bool {
		for _, value := range valuesOf(constraint) {
			members = append(members, append(append(store.Document(name.String()), ':'), value...))
		}
		return true
	})
	return gjson.GetBytes(arguments, "action").String(), jsontext.Value("{" + string(bytes.Join(members, []byte(","))) + "}")
}

func valuesOf(constraint gjson.Result) (values []string) {
	if !constraint.IsObject() {
		return []string{constraint.Raw}
	}
	constraint.ForEach(func(keyword, value gjson.Result) bool {
		switch keyword.String() {
		case "maxLength":
		case "enum":
			for _, choice := range value.Array() {
				values = append(values, choice.Raw)
			}
		case "pattern":
			values = append(values, value.Raw)
			// A pattern may do no more than spell a value out, or its start.
			if pattern, err := regexp.Compile(strings.TrimPrefix(value.String(), "^")); err == nil {
				literal, _ := pattern.LiteralPrefix()
				values = append(values, string(store.Document(literal)))
			}
		default:
			values = append(values, value.Raw)
		}
		return true
	})
	return values
}
