package sayso_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/identity"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

func TestChecks(t *testing.T) {
	t.Parallel()
	set := func(key string, value any) func(*delivery) { return func(d *delivery) { d.body[key] = value } }
	arguments := func(text string) func(*delivery) { return set("arguments", jsontext.Value(text)) }
	confirmed := func(action, method string) func(*delivery) {
		return func(d *delivery) { d.body["action"], d.body["confirmation"] = action, map[string]any{"method": method} }
	}
	ago := func(minutes time.Duration) time.Time { return time.Now().Add(-minutes * time.Minute) }
	const ran = `{"result":["ada","A-17",0]}`

	for name, test := range map[string]struct {
		change func(*delivery)
		status int
		text   string
	}{
		"good":              {func(*delivery) {}, 200, ran},
		"an unknown field":  {set("novelty", 1), 200, ran},
		"tampered":          {func(d *delivery) { d.tamper = strings.NewReplacer("A-17", "A-18") }, 401, "bad_signature"},
		"another secret":    {func(d *delivery) { d.secret = backend.NewSigningSecret() }, 401, "bad_signature"},
		"old signature":     {func(d *delivery) { d.signedAt = ago(6) }, 401, "stale_call"},
		"accepted long ago": {set("acceptedAt", ago(11)), 401, "stale_call"},
		"accepted later":    {set("acceptedAt", ago(-60)), 401, "stale_call"},
		"never accepted":    {set("acceptedAt", nil), 401, "stale_call"},
		"another id":        {set("id", "call_2"), 400, "bad_call"},
		"a preview":         {set("type", "action.preview"), 400, "bad_call"},
		"too large":         {set("thread", strings.Repeat("a", 4<<20)), 413, "call_too_large"},
		"wrong app":         {set("app", "bank"), 403, "wrong_app"},

		"no token":            {set("userToken", ""), 401, "token_missing"},
		"forged token":        {set("userToken", must(identity.Mint(tokenSecret+"x", "shop", ada, ago(0)))), 401, "token_signature"},
		"another app's token": {set("userToken", must(identity.Mint(tokenSecret, "bank", ada, ago(0)))), 401, "token_audience"},
		"expired token":       {set("userToken", mint(ada, ago(20))), 401, "token_expired"},
		"expired since":       {func(d *delivery) { d.body["userToken"], d.body["acceptedAt"] = mint(ada, ago(20)), ago(6) }, 200, ran},
		"under-permitted":     {set("userToken", mint(sayso.User{Sub: "bo", Permissions: []string{"orders.read"}}, ago(0))), 403, "missing_permission"},

		"unknown action":        {set("action", "nothing"), 404, "unknown_action"},
		"client action":         {set("action", "show_order"), 404, "unknown_action"},
		"loosened by override":  {confirmed("refund_order", "none"), 200, ran},
		"locked, tapped":        {confirmed("delete_order", "tap"), 200, ran},
		"locked, typed":         {confirmed("delete_order", "typed"), 403, "confirmation_required"},
		"locked, by a grant":    {confirmed("delete_order", "grant"), 403, "confirmation_required"},
		"locked confirm, typed": {confirmed("hold_order", "typed"), 200, ran},
		"locked confirm, none":  {confirmed("hold_order", "none"), 403, "confirmation_required"},

		"exact number":     {arguments(`{"orderId":"A","cents":9007199254740993}`), 200, "9007199254740993"},
		"number too large": {arguments(`{"orderId":"A","cents":99999999999999999999}`), 400, "/cents"},
		"missing argument": {arguments(`{}`), 400, "invalid_arguments"},
		"other case":       {arguments(`{"orderId":"A","ORDERID":"B"}`), 400, "invalid_arguments"},
		"null arguments":   {arguments(`null`), 400, "invalid_arguments"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop, delivery := newShop(testConfig(t)), newDelivery()
			test.change(delivery)
			expect(t, delivery.send(t.Context(), shop), test.status, test.text)
			if ran := shop.runs.Load() > 0; ran != (test.status == http.StatusOK) {
				t.Errorf("ran: %v", ran)
			}
		})
	}
}

func TestDeliveryEndToEnd(t *testing.T) {
	t.Parallel()
	refusal := sayso.Refuse("shipped", "Order %s has shipped.", "A-17")
	for name, test := range map[string]struct {
		work func(context.Context) (any, error)
		want backend.Status
		text string
	}{
		"result":      {nil, backend.Succeeded, `["ada","A-17",4210]`},
		"no result":   {func(context.Context) (any, error) { return nil, nil }, backend.Succeeded, "null"},
		"refusal":     {func(context.Context) (any, error) { return nil, fmt.Errorf("internal: %w", refusal) }, backend.Failed, "shippedOrder A-17 has shipped."},
		"error":       {func(context.Context) (any, error) { return nil, errors.New("internal") }, backend.Unknown, "may or may not"},
		"nil refusal": {func(context.Context) (any, error) { return nil, (*sayso.Refusal)(nil) }, backend.Unknown, "may or may not"},
		"panic":       {func(context.Context) (any, error) { panic(refusal) }, backend.Unknown, "may or may not"},
		"not JSON":    {func(context.Context) (any, error) { return math.NaN(), nil }, backend.Unknown, "may or may not"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop := newShop(testConfig(t))
			shop.work = test.work
			server := httptest.NewServer(shop)
			defer server.Close()
			target := backend.Target{URL: server.URL, SigningSecrets: []string{backend.NewSigningSecret(), signingSecret}}
			call := backend.Call{
				ID: "call_1", App: "shop", Action: "refund_order", Arguments: []byte(`{"cents":4210,"orderId":"A-17"}`),
				UserToken: must(shop.Token(ada)), AcceptedAt: time.Now(), Method: sayso.Tapped, By: "ada",
			}
			for range 2 {
				got := backend.Deliver(t.Context(), server.Client(), target, call)
				text := string(got.Result) + got.Code + got.Message
				if got.Status != test.want || !strings.Contains(text, test.text) || strings.Contains(text+got.Cause, "internal") {
					t.Errorf("got %+v", got)
				}
			}
			shop.expectRuns(t, 1)
		})
	}
}

func TestBareVerify(t *testing.T) {
	t.Parallel()
	verifier := must(sayso.NewVerifier(testConfig(t)))
	router := func(permission string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			call, err := verifier.Verify(r)
			if err == nil {
				err = call.Require(permission)
			}
			if err != nil {
				sayso.Respond(w, nil, err)
				return
			}
			sayso.Respond(w, []any{call.Action, jsontext.Value(call.Arguments), call.Confirmation.By}, nil)
		}
	}
	delivery := newDelivery()
	expect(t, delivery.send(t.Context(), router("orders.refund")), 200, `{"result":["refund_order",{"orderId":"A-17"},"ada"]}`)
	expect(t, delivery.send(t.Context(), router("orders.delete")), 403, "missing_permission")
	delivery.secret = backend.NewSigningSecret()
	expect(t, delivery.send(t.Context(), router("orders.refund")), 401, "bad_signature")
}
