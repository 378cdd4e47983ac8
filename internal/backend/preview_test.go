package backend_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sayso-dev/sayso/internal/backend"
)

func TestAPreviewIsNeverUnknown(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		network  step
		code     string
		attempts int
	}{
		"a refusal":     {answers(422, `{"error":{"code":"too_large","message":"No."}}`), "too_large", 1},
		"another shape": {answers(200, `{"result":"done"}`), "preview_failed", 1},
		"an error":      {answers(500, ""), "preview_failed", 3},
		"no answer":     {hangs, "preview_failed", 3},
		"unreachable":   {unreachable, "backend_unreachable", 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				got := backend.RequestPreview(t.Context(), &http.Client{Transport: test.network}, targetAt("http://backend.test"), refund)
				if got.Status != backend.Failed || got.Code != test.code || got.Attempts != test.attempts || got.Result != nil {
					t.Errorf("got %+v", got)
				}
			})
		})
	}
}

func TestACallCarriesItsPreview(t *testing.T) {
	t.Parallel()
	const preview = `{"summary":"Refund $42.10","data":{"price":9007199254740993}}`
	var sent []string
	client := &http.Client{Transport: step(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		sent = append(sent, r.Header.Get("webhook-id")+" "+string(body))
		return answers(200, `{"result":`+preview+`}`)(r)
	})}
	call, target := refund, targetAt("http://backend.test")
	call.Preview = backend.RequestPreview(t.Context(), client, target, call).Result
	backend.Deliver(t.Context(), client, target, call)

	if len(sent) != 2 || !strings.HasPrefix(sent[0], `call_1_preview {"type":"action.preview","id":"call_1",`) ||
		!strings.HasPrefix(sent[1], `call_1 {"type":"action.call","id":"call_1",`) || !strings.HasSuffix(sent[1], `"preview":`+preview+`}`) {
		t.Errorf("sent %q", sent)
	}
}
