package openapi

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/registry"
)

const maxHops = 64

type tree = registry.Tree

// spec is a file that describes an API.
type spec struct {
	root    tree
	swagger bool
	// server is the base URL of most operations.
	server string

	// indexes maps the keys of each part that a reference has passed through, so that no reference has to
	// search thousands of components.
	indexes map[tree]map[string]tree
	prose   map[proseKey]string
	// stepsLeft is how much more work the import may do.
	stepsLeft int
}

func readSpec(data []byte) (*spec, error) {
	if len(data) > MaxSpecBytes {
		return nil, fault.New(fault.TooLarge, "spec_too_large", "The spec is larger than %d MiB. Use a form of it that keeps its $refs, or split it.", MaxSpecBytes>>20)
	}
	root, err := configfile.ReadTree(data, MaxSpecBytes)
	if err != nil {
		return nil, refuse("The spec cannot be read.", err)
	}
	s := &spec{root: root, indexes: map[tree]map[string]tree{}, prose: map[proseKey]string{}, stepsLeft: baseSteps + stepsPerByte*len(data)}
	s.swagger = strings.HasPrefix(root.Get("swagger").Text(), "2")
	if !s.swagger && !strings.HasPrefix(root.Get("openapi").Text(), "3") {
		return nil, refuse(`This is no API description that Sayso reads. It needs "openapi: 3.x" or "swagger: 2.0" at its top level.`, nil)
	}
	if ref := outsideReference(root); ref.Exists() {
		return nil, refuse(errOutside(ref).Error(), nil)
	}
	return s, nil
}

func errOutside(ref tree) error {
	return faultAt(ref, "$ref %q is outside the spec, and Sayso reads nothing else: bundle the spec into one file", shorten(ref.Text(), 200))
}

// outsideReference finds a $ref to another file. It skips examples and extensions, which may hold anything.
func outsideReference(part tree) tree {
	for key, value := range part.Members() {
		if key == "$ref" && value.Kind() == '"' && !strings.HasPrefix(value.Text(), "#") {
			return value
		}
		if key == "example" || key == "examples" || strings.HasPrefix(key, "x-") {
			continue
		}
		if found := outsideReference(value); found.Exists() {
			return found
		}
	}
	for _, item := range part.Items() {
		if found := outsideReference(item); found.Exists() {
			return found
		}
	}
	return tree{}
}

// target returns what a $ref's value points at.
func (s *spec) target(ref tree) (tree, error) {
	pointer, inside := strings.CutPrefix(ref.Text(), "#")
	if !inside {
		return tree{}, errOutside(ref)
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	part := s.root
	for step := range jsontext.Pointer(pointer).Tokens() {
		part = s.index(part)[step]
	}
	if !part.Exists() || part == s.root {
		return tree{}, faultAt(ref, "$ref %q leads nowhere", ref.Text())
	}
	return part, nil
}

func (s *spec) index(part tree) map[string]tree {
	if s.indexes[part] == nil {
		index := maps.Collect(part.Members())
		for i, item := range part.Items() {
			index[strconv.Itoa(i)] = item
		}
		s.indexes[part] = index
	}
	return s.indexes[part]
}

// resolve follows a part that is a reference to its end.
func (s *spec) resolve(part tree) (_ tree, err error) {
	for range maxHops {
		if err := s.spend(part, 1); err != nil {
			return tree{}, err
		}
		ref := part.Get("$ref")
		if ref.Kind() != '"' {
			return part, nil
		}
		if part, err = s.target(ref); err != nil {
			return part, err
		}
	}
	return tree{}, faultAt(part, "its $ref leads in a circle")
}

// serverOf returns the base URL that an operation has, with the defaults of its variables.
func (s *spec) serverOf(op *operation) string {
	if s.swagger {
		base, schemes := s.root.Get("basePath").Text(), texts(s.root.Get("schemes"))
		if host := s.root.Get("host").Text(); host != "" && len(schemes) > 0 && !slices.Contains(schemes, "https") {
			base = "http://" + host + base
		} else if host != "" {
			base = "https://" + host + base
		}
		return strings.TrimRight(base, "/")
	}
	servers := slices.Concat(op.Get("servers").Items(), op.item.Get("servers").Items(), s.root.Get("servers").Items())
	if servers == nil {
		return ""
	}
	base := servers[0].Get("url").Text()
	for name, variable := range servers[0].Get("variables").Members() {
		base = strings.ReplaceAll(base, "{"+name+"}", shorten(variable.Get("default").Text(), 200))
		base = shorten(base, 2000)
	}
	return strings.TrimRight(base, "/")
}

// isTrue reads a flag. Where only a flag can stand, YAML's older spellings are not ambiguous.
func isTrue(flag tree) bool {
	return slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(flag.Text()))
}

func isFalse(flag tree) bool {
	return slices.Contains([]string{"false", "no", "off", "n"}, strings.ToLower(flag.Text()))
}

// texts reads a list of scalars, or one alone.
func texts(list tree) (all []string) {
	for _, item := range append(list.Items(), list) {
		if item.Text() != "" {
			all = append(all, item.Text())
		}
	}
	return all
}

// first returns the value of a key in the first part that has it.
func first(key string, parts ...tree) (value tree) {
	for _, part := range parts {
		value = cmp.Or(value, part.Get(key))
	}
	return value
}
