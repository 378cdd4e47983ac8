package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// HTTP makes an action a request to the app's existing API.
type HTTP struct {
	Method string `json:"method"`
	// Path follows the app's API URL. Each {name} in it stands for an argument. It may end in a fixed query.
	Path string `json:"path"`
	// ContentType is that of the body, and empty for a request that has none.
	ContentType string `json:"contentType,omitempty"`
	// Arguments lists those that do not go where DefaultPlace puts them, or not in the default style.
	Arguments []Placement `json:"arguments,omitempty"`
}

// Placement says where in a request one argument goes.
type Placement struct {
	Name string `json:"name"`
	In   Place  `json:"in"`
	// As is the API's name for it, where that differs.
	As string `json:"as,omitempty"`
	// Style and Explode are OpenAPI's, with its defaults.
	Style   string `json:"style,omitempty"`
	Explode *bool  `json:"explode,omitzero"`
}

// Place is a part of a request that an argument can go in. An argument can never set a header.
type Place string

// The places.
const (
	InPath  Place = "path"
	InQuery Place = "query"
	// InField is one field of the body, and InBody the whole of it.
	InField Place = "field"
	InBody  Place = "body"
)

// Encoding is how a body is written.
type Encoding int

// The encodings.
const (
	NoEncoding Encoding = iota
	JSONEncoding
	FormEncoding
	MultipartEncoding
	TextEncoding
)

// EncodingOf returns how a body of this type is written, or NoEncoding if it cannot be.
func EncodingOf(contentType string) Encoding {
	switch {
	case !validContentType.MatchString(contentType):
		return NoEncoding
	case contentType == "application/json" || strings.HasSuffix(contentType, "+json") || contentType == "text/json":
		return JSONEncoding
	case contentType == "application/x-www-form-urlencoded":
		return FormEncoding
	case contentType == "multipart/form-data":
		return MultipartEncoding
	case strings.HasPrefix(contentType, "text/") && contentType != "text/xml":
		return TextEncoding
	}
	return NoEncoding
}

// Reads reports whether the method is one that should change nothing.
func (h *HTTP) Reads() bool { return h.Method == "GET" || h.Method == "HEAD" }

// PathNames returns the names in the path's braces.
func (h *HTTP) PathNames() (names []string) {
	for _, match := range placeholder.FindAllStringSubmatch(h.Path, -1) {
		names = append(names, match[1])
	}
	return names
}

// DefaultPlace is where an argument that is not listed goes: in the path if that names it, else in
// a field of the body if there is one, else in the query.
func (h *HTTP) DefaultPlace(name string) Place {
	switch {
	case strings.Contains(h.Path, "{"+name+"}"):
		return InPath
	case h.ContentType != "":
		return InField
	}
	return InQuery
}

// placement returns an argument's placement, with its defaults filled in.
func (h *HTTP) placement(name string) Placement {
	p := Placement{Name: name, In: h.DefaultPlace(name)}
	if i := slices.IndexFunc(h.Arguments, func(p Placement) bool { return p.Name == name }); i >= 0 {
		p = h.Arguments[i]
	}
	p.As = cmp.Or(p.As, name)
	if p.In == InPath {
		p.Style = cmp.Or(p.Style, "simple")
	} else {
		p.Style = cmp.Or(p.Style, "form")
	}
	p.Explode = cmp.Or(p.Explode, new(p.Style == "form"))
	return p
}

// String returns a text that is equal for two values exactly when the values are equal. It is empty for nil.
func (h *HTTP) String() string {
	if h == nil {
		return ""
	}
	text := strings.TrimSpace(h.Method + " " + h.Path + " " + h.ContentType)
	if len(h.Arguments) > 0 {
		arguments, _ := json.Marshal(h.Arguments) // Fails only on bad UTF-8, which ParseTree refuses.
		text += " " + string(arguments)
	}
	return text
}

func (h *HTTP) clone() *HTTP {
	if h == nil {
		return nil
	}
	clone := *h
	clone.Arguments = slices.Clone(h.Arguments)
	for i, p := range clone.Arguments {
		if p.Explode != nil {
			clone.Arguments[i].Explode = new(*p.Explode)
		}
	}
	return &clone
}
