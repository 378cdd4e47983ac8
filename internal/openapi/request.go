package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/registry"
)

// suppliedHeaders are set on every request, so an operation that requires one can be called.
var suppliedHeaders = []string{
	"accept", "authorization", "content-length", "content-type", "host", "idempotency-key", "user-agent",
	"webhook-id", "webhook-signature", "webhook-timestamp",
}

// argument is one value that a request takes. Its Name is empty until nameArguments has run.
type argument struct {
	registry.Placement
	required bool
	// schemas all apply to it.
	schemas     []tree
	description tree
}

// request works out how an operation is called.
func (s *spec) request(op *operation) (*registry.HTTP, []*argument, error) {
	declared, err := s.declaredParameters(op)
	if err != nil {
		return nil, nil, err
	}
	http := &registry.HTTP{Method: op.method, Path: op.path}
	var arguments []*argument
	for _, name := range http.PathNames() {
		if slices.ContainsFunc(arguments, func(a *argument) bool { return a.As == name }) {
			continue
		}
		// Some specs forget to declare a path parameter, so start with a default.
		a := &argument{Placement: registry.Placement{In: registry.InPath, As: name}}
		if i := slices.IndexFunc(declared, func(p tree) bool { return placeOf(p) == "path" && p.Get("name").Text() == name }); i >= 0 {
			a = s.argument(declared[i], registry.InPath)
		}
		a.required = true
		arguments = append(arguments, a)
	}
	for _, parameter := range declared {
		switch place, name := placeOf(parameter), parameter.Get("name").Text(); place {
		case "query":
			if _, fixed, _ := strings.Cut(op.path, "?"); !strings.Contains("&"+fixed+"=", "&"+name+"=") {
				arguments = append(arguments, s.argument(parameter, registry.InQuery))
			}
		case "header", "cookie":
			supplied := place == "header" && slices.Contains(suppliedHeaders, strings.ToLower(name))
			if isTrue(parameter.Get("required")) && !supplied {
				return nil, nil, fmt.Errorf("it requires the %s %s, which no argument may set", place, name)
			}
		case "path", "body", "formdata":
		default:
			return nil, nil, faultAt(parameter, "the parameter %q is in %q, which is no part of a request", name, place)
		}
	}
	inBody, err := s.body(op, declared, http)
	if err != nil {
		return nil, nil, err
	}
	arguments = append(arguments, inBody...)
	nameArguments(arguments)
	http.Arguments = unusualPlacements(http, arguments)
	return http, arguments, nil
}

func placeOf(parameter tree) string { return strings.ToLower(parameter.Get("in").Text()) }

// declaredParameters returns the operation's own, then those of its path that it does not replace.
func (s *spec) declaredParameters(op *operation) (declared []tree, err error) {
	seen := map[[2]string]bool{}
	for _, parameter := range slices.Concat(op.Get("parameters").Items(), op.item.Get("parameters").Items()) {
		if parameter, err = s.resolve(parameter); err != nil {
			return nil, err
		}
		if identity := [2]string{placeOf(parameter), parameter.Get("name").Text()}; !seen[identity] {
			seen[identity] = true
			declared = append(declared, parameter)
		}
	}
	return declared, nil
}

var collectionStyles = map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

func (s *spec) argument(parameter tree, in registry.Place) *argument {
	a := &argument{
		Placement: registry.Placement{In: in, As: parameter.Get("name").Text()},
		required:  isTrue(parameter.Get("required")), description: parameter.Get("description"),
		// In Swagger 2, a parameter is its own schema.
		schemas: []tree{cmp.Or(parameter.Get("schema"), parameter)},
	}
	a.readStyle(parameter)
	for mediaType, content := range parameter.Get("content").Members() {
		a.schemas = []tree{content.Get("schema")}
		if strings.Contains(mediaType, "json") && in != registry.InPath {
			a.Style = "json"
		}
	}
	if format := parameter.Get("collectionFormat").Text(); s.swagger && parameter.Get("type").Text() == "array" && format != "multi" {
		if a.Style = collectionStyles[format]; a.Style == "" && in != registry.InPath {
			a.Explode = new(false)
		}
	}
	return a
}

// readStyle reads the style of a parameter or of a form's field, and leaves out what is the default.
func (a *argument) readStyle(part tree) {
	style, explode := part.Get("style").Text(), part.Get("explode")
	if style == "simple" && a.In != registry.InPath {
		a.Explode = new(false) // OpenAPI forbids this style here, but specs use it to mean values with commas between them.
		return
	}
	if style != "form" && style != "simple" {
		a.Style = style
	}
	explodesByDefault := a.Style == "" && a.In != registry.InPath
	if explode.Exists() && isTrue(explode) != explodesByDefault && style != "deepObject" {
		a.Explode = new(isTrue(explode))
	}
}

// unusualPlacements lists the arguments that a manifest has to mention.
func unusualPlacements(http *registry.HTTP, arguments []*argument) (placements []registry.Placement) {
	for _, a := range arguments {
		placement := a.Placement
		if placement.As == placement.Name || placement.In == registry.InBody {
			placement.As = ""
		}
		if placement != (registry.Placement{Name: a.Name, In: http.DefaultPlace(a.Name)}) {
			placements = append(placements, placement)
		}
	}
	return placements
}
