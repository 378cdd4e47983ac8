package shop

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestPage(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, path, user string
		standIn          bool
		status           int
		has, lacks       string
	}{
		{name: "filters", path: "/?status=late", status: 200, has: "A-1042", lacks: "A-1041"},
		{name: "refuses an unknown status", path: "/?status=lost", status: 400, has: "no such status", lacks: "A-1042"},
		{name: "starts as the agent", path: "/", status: 200, has: permRefund, lacks: permCancel},
		{name: "follows the cookie", path: "/", user: "theo", status: 200, has: permRead, lacks: permRefund},
		{name: "owns up to the stand-in", path: "/", standIn: true, status: 200, has: "scripted stand-in", lacks: `"notice":""`},
		{name: "keeps a suggestion as text", path: "/", status: 200, has: `\u003c/script\u003eHello`, lacks: "stand-in"},
		{name: "gives a token", path: "/sayso/token", status: 200, has: `{"token":"ey`, lacks: "<html"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			shop, err := New(Config{
				SaysoURL:      "http://sayso.test",
				TokenSecret:   strings.Repeat("t", 32),
				SigningSecret: "whsec_" + strings.Repeat("c2ln", 11),
				StandIn:       tt.standIn,
				Suggestions:   []string{"</script>Hello"},
			})
			if err != nil {
				t.Fatal(err)
			}
			r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, tt.path, nil)
			r.Header.Set("Cookie", userCookie+"="+tt.user)
			w := httptest.NewRecorder()
			shop.ServeHTTP(w, r)
			if body := w.Body.String(); w.Code != tt.status || !strings.Contains(body, tt.has) || strings.Contains(body, tt.lacks) {
				t.Errorf("want %d with %q and without %q, got %d:\n%s", tt.status, tt.has, tt.lacks, w.Code, body)
			}
		})
	}
}
