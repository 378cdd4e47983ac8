package sso

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestAMistakeInTheSetUpIsNamedOutsideQuotes(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/token" {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = fmt.Fprint(w, `{"error":"invalid_client"}`)
			return
		}
		_, _ = fmt.Fprintf(w, `{"issuer":"http://%s","token_endpoint":"http://%[1]s/token"}`, r.Host)
	}))
	defer provider.Close()
	attempt := Attempt{Secret: NewSecret()}
	for issuer, want := range map[string]string{provider.URL + "/": "which is " + provider.URL, provider.URL: "invalid_client"} {
		_, err := New(Config{Issuer: issuer, ClientID: "sayso"}, time.Now).Finish(t.Context(), attempt, url.Values{"state": {attempt.derive("state")}})
		// The log drops whatever an error quotes.
		if unquoted, _, _ := strings.Cut(fmt.Sprint(err), `"`); !strings.HasSuffix(unquoted, want) {
			t.Errorf("the issuer %s gives %v, want %s", issuer, err, want)
		}
	}
}
