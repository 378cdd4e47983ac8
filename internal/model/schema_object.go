package model

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// object is a JSON object that keeps its order, since models write arguments in the order of their schema.
type object []member

// member has its value as JSON.
type member struct{ key, value string }

func readObject(text string) (o object) {
	if value := gjson.Parse(text); value.IsObject() {
		for key, item := range value.ForEach {
			o = append(o, member{key.Str, item.Raw})
		}
	}
	return o
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

// get returns a key's value, or "".
func (o object) get(key string) string {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return ""
}

func (o *object) set(key, value string) {
	if i := o.index(key); i >= 0 {
		(*o)[i].value = value
	} else {
		*o = append(*o, member{key, value})
	}
}

// remove deletes a key, and returns its value.
func (o *object) remove(key string) string {
	value := o.get(key)
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.key == key })
	return value
}

// note adds a sentence to a schema's description.
func (o *object) note(sentence string) {
	o.set("description", quote(strings.TrimSpace(gjson.Parse(o.get("description")).Str+" "+sentence)))
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = quote(m.key) + ":" + m.value
	}
	return "{" + strings.Join(members, ",") + "}"
}

// readList returns the items of a list as JSON. Any other value is a list of one.
func readList(text string) (items []string) {
	for _, item := range gjson.Parse(text).Array() {
		items = append(items, item.Raw)
	}
	return items
}

func writeList(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 becomes U+FFFD.
	return string(quoted)
}

// union adds to a list what it lacks of another.
func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
