package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// extension is the key under which a spec sets an action's own keys, or skips it.
const extension = "x-sayso"

// placeInManifest matches the path and the line in a problem. They refer to a generated manifest that
// nobody has seen, so they are removed.
var placeInManifest = regexp.MustCompile(`^actions\[0\]\.?| \(line 1\)$`)

// action converts one operation. The error says why it is skipped.
func (s *spec) action(op *operation, budget int, summary *Summary) (*registry.Action, error) {
	settings, source, err := s.settings(op)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, op.method):
		return nil, fmt.Errorf("an action cannot have the method %s", op.method)
	case op.repeated:
		return nil, errors.New("an earlier operation has the same method and path")
	case op.server != s.server:
		return nil, fmt.Errorf("it is served at %q, and an app has one API URL", op.server)
	}
	http, arguments, err := s.request(op)
	if err != nil {
		return nil, err
	}
	parameters, notes, err := s.parameters(arguments, budget)
	if err != nil {
		return nil, err
	}
	title, description := s.wording(op)
	draft := object{
		{"name", op.name}, {"title", title}, {"description", description}, {"parameters", parameters}, {"http", http},
		{"permissions", s.scopes(op)}, {"risk", risk.High}, {"idempotent", http.Reads()},
	}
	if http.Reads() {
		draft.set("risk", risk.Low)
	}
	for _, setting := range settings {
		draft.set(setting.key, setting.value)
	}
	action, err := validated(draft)
	if err != nil && source.Exists() {
		return nil, faultAt(source, "%v; see its %s", err, extension)
	} else if err != nil {
		return nil, faultAt(op.tree, "%v", err)
	}
	for _, text := range notes {
		summary.Adapted = append(summary.Adapted, note(action.Name, "%s", text))
	}
	if !s.takesBearer(op) {
		summary.OtherCredentials = append(summary.OtherCredentials, action.Name)
	}
	return action, nil
}

// settings reads the extension of the spec, the path and the operation, and a later one overrules an earlier.
// source is the last of them that exists.
func (s *spec) settings(op *operation) (settings object, source tree, err error) {
	skip := false
	for _, part := range []tree{s.root, op.item, op.tree} {
		own := part.Get(extension)
		if own.Exists() && own.Kind() != '{' {
			return nil, own, faultAt(own, "%s must be an object, such as {skip: true}", extension)
		}
		source = cmp.Or(own, source)
		for key, value := range own.Members() {
			switch {
			case key == "skip":
				skip = !isFalse(value)
			case key == "instructions" && part == s.root, key == "name" && part == op.tree && value.Kind() == '"':
			case key == "name" || key == "http" || key == "parameters":
				return nil, own, faultAt(value, "%s cannot set %s here", extension, key)
			default:
				settings.set(key, value)
			}
		}
	}
	if skip {
		return nil, source, errors.New(extension + " says to skip it")
	}
	return settings, source, nil
}

func (s *spec) wording(op *operation) (title, description string) {
	title = strings.TrimSuffix(s.plain(first("summary", op.tree, op.item), maxTitleBytes), ".")
	description = s.plain(op.Get("description"), maxActionProse)
	// The model is shown the description, so there must be one. A summary that is too long for a title
	// serves only as the description.
	description = cmp.Or(description, s.plain(first("summary", op.tree, op.item), maxActionProse), s.plain(op.item.Get("description"), maxActionProse), op.key())
	if strings.HasSuffix(title, ellipsis) {
		title = ""
	}
	if isTrue(op.Get("deprecated")) {
		description = "Deprecated. " + description
	}
	return title, description
}

// scopes returns the scopes of the first way of signing in that has any. A spec may offer several ways,
// but a user needs all of an action's permissions, so this errs towards hiding.
func (s *spec) scopes(op *operation) []string {
	scopes := []string{}
	for _, way := range first("security", op.tree, s.root).Items() {
		for _, needed := range way.Members() {
			for _, scope := range texts(needed) {
				if !slices.Contains(scopes, scope) {
					scopes = append(scopes, scope)
				}
			}
		}
		if len(scopes) > 0 {
			break
		}
	}
	return scopes
}

// takesBearer reports whether a bearer token alone is, as far as the spec says, a way to sign in.
func (s *spec) takesBearer(op *operation) bool {
	schemes := s.index(cmp.Or(s.root.Get("components").Get("securitySchemes"), s.root.Get("securityDefinitions")))
	ways := first("security", op.tree, s.root).Items()
	return len(ways) == 0 || slices.ContainsFunc(ways, func(way tree) bool {
		for name := range way.Members() {
			scheme, _ := s.resolve(schemes[name])
			kind := strings.ToLower(cmp.Or(scheme.Get("scheme").Text(), scheme.Get("name").Text(), scheme.Get("type").Text()))
			// Swagger 2 can describe a bearer only as a key in the Authorization header.
			if !slices.Contains([]string{"bearer", "oauth2", "openidconnect", "authorization"}, kind) {
				return false
			}
		}
		return true
	})
}
