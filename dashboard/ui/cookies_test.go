package ui

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestInstallsOnOneHostHaveCookiesOfTheirOwn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ publicURL, host, want string }{
		{"", "127.0.0.1:8080", "sayso_sign_in_8080"},
		{"", "127.0.0.1:8081", "sayso_sign_in_8081"},
		{"https://sayso.example", "node-2:8080", "__Host-sayso_sign_in"},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+c.host, nil)
		if got := newRequest(&Config{PublicURL: c.publicURL}, nil, request).cookieName(signInCookie); got != c.want {
			t.Errorf("%s: got %s, want %s", c.host, got, c.want)
		}
	}
}
