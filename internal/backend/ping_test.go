package backend_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/outbound"
)

func TestPingSaysWhatToMend(t *testing.T) {
	t.Parallel()
	refuses := func(status int, code string) step {
		return answers(status, `{"error":{"code":"`+code+`","message":"No."}}`)
	}
	for name, test := range map[string]struct {
		network    step
		code, says string
	}{
		"unreachable":    {unreachable, "backend_unreachable", "could not be reached"},
		"silent":         {hangs, "backend_silent", "no answer"},
		"another secret": {refuses(401, "bad_signature"), "bad_signature", "SAYSO_SIGNING_SECRET"},
		"a wrong clock":  {refuses(401, "stale_call"), "stale_call", "clock"},
		"another app":    {refuses(403, "wrong_app"), "wrong_app", `SAYSO_APP to "shop"`},
		"another API":    {refuses(401, "signed_out"), "not_a_handler", `401, saying "No."`},
		"a home page":    {answers(200, "<html>"), "not_a_handler", "200, but not as a Sayso handler"},
		"a wrong path":   {answers(404, "<html>"), "not_a_handler", "404, but not as a Sayso handler"},
		"a sign-in page": {answers(302, ""), "not_a_handler", "redirect"},
		"a proxy":        {answers(502, "<html>"), "backend_error", "502"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				got := backend.Ping(t.Context(), &http.Client{Transport: test.network}, targetAt("http://backend.test"), "shop")
				if got.Status != backend.Failed || got.Code != test.code || !strings.Contains(got.Message, test.says) || got.Attempts != 1 {
					t.Errorf("got %+v", got)
				}
			})
		})
	}
}

func TestPing(t *testing.T) {
	t.Parallel()
	target := targetAt("")
	if got := backend.Ping(t.Context(), nil, target, "shop"); got.Code != "backend_not_configured" {
		t.Errorf("with no URL: got %+v", got)
	}
	verifier, _ := webhooks.NewWebhook(target.SigningSecrets[0])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if string(body) != `{"type":"ping","id":"`+r.Header.Get("webhook-id")+`","app":"shop"}` || verifier.Verify(body, r.Header) != nil {
			t.Errorf("got %s with %v", body, r.Header)
		}
		_, _ = io.WriteString(w, `{"result":"pong"}`)
	}))
	defer server.Close()
	target.URL = server.URL
	if got := backend.Ping(t.Context(), server.Client(), target, "shop"); got.Status != backend.Succeeded || got.Message == "" {
		t.Errorf("got %+v", got)
	}
	if got := backend.Ping(t.Context(), outbound.NewClient(nil), target, "shop"); got.Code != "backend_blocked" || !strings.Contains(got.Message, "--allow-private") {
		t.Errorf("on a private address: got %+v", got)
	}
}
