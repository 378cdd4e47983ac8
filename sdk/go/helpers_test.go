package sayso_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/identity"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

const tokenSecret = "0123456789abcdef0123456789abcdef"

var (
	signingSecret = backend.NewSigningSecret()
	ada           = sayso.User{Sub: "ada", Permissions: []string{"orders.read", "orders.refund"}}
)

type refundArgs struct {
	OrderID string `json:"orderId" jsonschema:"the order's number"`
	Cents   int64  `json:"cents,omitzero"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testConfig(t *testing.T) sayso.Config {
	return sayso.Config{
		App: "shop", TokenSecrets: []string{tokenSecret}, SigningSecrets: []string{signingSecret},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
}

// shop is an app whose backend actions all count their runs, and then call work if it is set.
type shop struct {
	*sayso.App
	runs atomic.Int32
	work func(context.Context) (any, error)
}

func newShop(config sayso.Config) *shop {
	s := new(shop)
	handler := func(ctx context.Context, call *sayso.Call, args refundArgs) (any, error) {
		s.runs.Add(1)
		if s.work != nil {
			return s.work(ctx)
		}
		return []any{call.User.Sub, args.OrderID, args.Cents}, nil
	}
	s.App = must(sayso.New(config,
		sayso.Backend(sayso.Action{Name: "refund_order", Permissions: ada.Permissions}, handler),
	))
	return s
}

// delivery is a good call to refund_order, open to changes before it is signed.
type delivery struct {
	body     map[string]any
	id       string
	secret   string
	signedAt time.Time
}

func newDelivery() *delivery {
	return &delivery{id: "call_1", secret: signingSecret, signedAt: time.Now(), body: map[string]any{
		"type": "action.call", "id": "call_1", "app": "shop", "thread": "t1", "action": "refund_order",
		"arguments": map[string]any{"orderId": "A-17"}, "userToken": mint(ada, time.Now()), "acceptedAt": time.Now(),
		"confirmation": map[string]any{"method": "tap", "by": "ada"},
	}}
}

func mint(user sayso.User, at time.Time) string {
	return must(identity.Mint(tokenSecret, "shop", user, at))
}

func (d *delivery) send(ctx context.Context, handler http.Handler) *httptest.ResponseRecorder {
	body := must(json.Marshal(d.body))
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(string(body)))
	request.Header.Set("webhook-id", d.id)
	request.Header.Set("webhook-timestamp", strconv.FormatInt(d.signedAt.Unix(), 10))
	request.Header.Set("webhook-signature", must(must(webhooks.NewWebhook(d.secret)).Sign(d.id, d.signedAt, body)))
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func expect(t *testing.T, response *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if response.Code != status || !strings.Contains(response.Body.String(), text) {
		t.Errorf("got %d %s, want %d with %s", response.Code, response.Body, status, text)
	}
}

func (s *shop) expectRuns(t *testing.T, want int32) {
	t.Helper()
	if got := s.runs.Load(); got != want {
		t.Errorf("the handler ran %d times, want %d", got, want)
	}
}
