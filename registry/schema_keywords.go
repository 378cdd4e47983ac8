package registry

import (
	"fmt"
	"slices"
	"strings"
)

// maxKeywordWarnings bounds the warnings about one action.
const maxKeywordWarnings = 10

var (
	// schemaKeywords hold a schema or a list of them, and namingKeywords hold schemas by name.
	schemaKeywords = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
	namingKeywords = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)
	// flagKeywords hold a boolean that the compiler does not take for a schema.
	flagKeywords  = strings.Fields(`additionalProperties uniqueItems deprecated readOnly writeOnly sensitive nullable default`)
	knownKeywords = slices.Concat(schemaKeywords, namingKeywords, strings.Fields(`type enum const required dependentRequired
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format minItems maxItems uniqueItems
		minContains maxContains minProperties maxProperties title description default examples example deprecated readOnly writeOnly
		contentEncoding contentMediaType discriminator sensitive $schema $id $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment`))
)

// unknownKeywords adds a warning for each key that is not a keyword. JSON Schema ignores such a key,
// so a misspelt keyword would silently check nothing.
func unknownKeywords(warnings Problems, path string, schema *node) Problems {
	for i, item := range schema.items {
		warnings = unknownKeywords(warnings, fmt.Sprintf("%s[%d]", path, i), item)
	}
	for _, m := range schema.members {
		switch {
		case len(warnings) == maxKeywordWarnings:
			return warnings
		case slices.Contains(schemaKeywords, m.key):
			warnings = unknownKeywords(warnings, joinPath(path, m.key), m.value)
		case slices.Contains(namingKeywords, m.key):
			for _, named := range m.value.members {
				warnings = unknownKeywords(warnings, joinPath(joinPath(path, m.key), named.key), named.value)
			}
		case !slices.Contains(knownKeywords, m.key) && !strings.HasPrefix(m.key, "x-"):
			warnings = append(warnings, problemAt(joinPath(path, m.key), m.line,
				"is no schema keyword, so it checks nothing: the nearest known one is %q", nearest(m.key, knownKeywords)))
		}
	}
	return warnings
}
