package dashboardtest

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
)

// Client is one person's browser, without JavaScript. It follows a redirect only when told to.
type Client struct {
	// Header is added to every request.
	Header http.Header

	origin string
	http   *http.Client
	t      testing.TB
}

// Stranger returns a browser that is not signed in.
func (d *Dashboard) Stranger() *Client {
	jar, err := cookiejar.New(nil)
	check(d.t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{Header: http.Header{}, origin: d.URL, http: &http.Client{Jar: jar, CheckRedirect: stay}, t: d.t}
}

// Get reads a page.
func (c *Client) Get(path string) *apitest.Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path)
}

// Post sends a form. Its fields are given as name, value, name, value.
func (c *Client) Post(path string, fields ...string) *apitest.Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, fields...)
}

// Submit posts a form that must succeed, and returns the page to which it leads.
func (c *Client) Submit(path string, fields ...string) *apitest.Response {
	c.t.Helper()
	return c.Get(c.Post(path, fields...).Want(http.StatusSeeOther).Header.Get("Location"))
}

// Do sends a request.
func (c *Client) Do(method, path string, fields ...string) *apitest.Response {
	c.t.Helper()
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Add(pair[0], pair[1])
	}
	return c.Send(method, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// Send sends a request with a body of any type.
func (c *Client) Send(method, path, contentType string, body io.Reader) *apitest.Response {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.origin+path, body)
	check(c.t, err)
	request.Header = c.Header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request) //nolint:bodyclose // Read closes it.
	check(c.t, err)
	return apitest.Read(c.t, response)
}
