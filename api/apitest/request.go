package apitest

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/audit"
)

// Response is an answer that has been read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t testing.TB
}

// Do sends a request. A body that is not a string is sent as JSON. Headers are given as name, value, name, value.
func (n *Node) Do(method, path, bearer string, body any, headers ...string) *Response {
	n.t.Helper()
	return Read(n.t, n.open(method, path, bearer, body, headers...)) //nolint:bodyclose // Read closes it.
}

// Read reads an answer whole, and closes it.
func Read(t testing.TB, response *http.Response) *Response {
	t.Helper()
	defer response.Body.Close()
	return &Response{Status: response.StatusCode, Header: response.Header, Body: string(must(io.ReadAll(response.Body))(t)), t: t}
}

// Admin sends a request with the admin key.
func (n *Node) Admin(method, path string, body any) *Response {
	n.t.Helper()
	return n.Do(method, path, AdminKey, body)
}

func (n *Node) open(method, path, bearer string, body any, headers ...string) *http.Response {
	n.t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		text = string(must(json.Marshal(body))(n.t))
	}
	request := must(http.NewRequestWithContext(n.t.Context(), method, n.URL+path, strings.NewReader(text)))(n.t)
	request.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return must(http.DefaultClient.Do(request))(n.t) //nolint:bodyclose // The caller closes it.
}

// Want fails the test unless the response has this status, and its body each of these texts.
func (r *Response) Want(status int, texts ...string) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("status %d, want %d: %s", r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !strings.Contains(r.Body, text) {
			r.t.Fatalf("the body lacks %q: %s", text, r.Body)
		}
	}
	return r
}

// Lacks fails the test if the body has any of these texts.
func (r *Response) Lacks(texts ...string) *Response {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Body, text) {
			r.t.Fatalf("the body has %q: %s", text, r.Body)
		}
	}
	return r
}

// Decode reads the body as JSON.
func (r *Response) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), into); err != nil {
		r.t.Fatalf("%v: %s", err, r.Body)
	}
}

// Audit returns the app's events of one type, oldest first.
func (n *Node) Audit(eventType string) []audit.Event {
	n.t.Helper()
	var page struct {
		Events []audit.Event `json:"events"`
	}
	n.Admin("GET", App+"/audit?limit=1000", nil).Want(http.StatusOK).Decode(&page)
	slices.Reverse(page.Events)
	return slices.DeleteFunc(page.Events, func(event audit.Event) bool { return event.Type != eventType })
}

// CallLog returns the audit of calls as "action status", oldest first.
func (n *Node) CallLog() (lines []string) {
	n.t.Helper()
	for _, event := range n.Audit(audit.Call) {
		lines = append(lines, event.Action+" "+event.Status)
	}
	return lines
}
