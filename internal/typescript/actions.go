// Package typescript writes the TypeScript types of a manifest's actions, for @sayso/sdk to check
// an app's page against.
package typescript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/registry"
)

// Actions returns a module that fills in the SDK's Actions interface. The manifest must have come
// from configfile.ParseManifest. What TypeScript cannot say of a schema is left out, so a type may admit more
// than Sayso does.
func Actions(manifest *registry.Manifest) string {
	var out, aliases strings.Builder
	out.WriteString("// Written by `sayso types`. Run it again when the manifest changes.\n" +
		"import type {} from \"@sayso/sdk\";\n\ndeclare module \"@sayso/sdk\" {\n  interface Actions {\n")
	for i, action := range manifest.Actions {
		w := writer{root: action.Parameters, prefix: fmt.Sprintf("Action%dPart", i+1), names: map[string]string{}}
		fmt.Fprintf(&out, "%s    %s: {\n      kind: %s;\n      arguments: %s;\n    };\n",
			comment(cmp.Or(action.Description, action.Title), "    "), quote(action.Name), quote(string(action.Kind)),
			w.typeOf(action.Parameters, place{indent: "      ", closed: true}))
		w.writeAliases(&aliases)
	}
	return out.String() + "  }\n}\n" + aliases.String()
}

// comment keeps text on one line, from which it can neither end the comment nor start a directive.
func comment(text, indent string) string {
	if text == "" {
		return ""
	}
	return indent + "/** " + commentEscapes.Replace(registry.Visible(text)) + " */\n"
}

var commentEscapes = strings.NewReplacer("*/", `*\/`, "@", `\@`)

func quote(text string) string {
	quoted, _ := json.Marshal(text, jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true)) // A string always encodes.
	return string(quoted)
}

// literal is the type of exactly one JSON value, which TypeScript writes as JSON does.
func literal(value jsontext.Value) string {
	value = value.Clone()
	if value.Format(jsontext.EscapeForJS(true)) != nil {
		return unknown
	}
	return string(value)
}
