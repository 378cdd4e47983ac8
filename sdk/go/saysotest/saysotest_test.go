package saysotest_test

import (
	"context"
	"errors"
	"testing"

	sayso "github.com/sayso-dev/sayso/sdk/go"
	"github.com/sayso-dev/sayso/sdk/go/saysotest"
)

func TestCall(t *testing.T) {
	t.Parallel()
	type order struct {
		ID string `json:"id"`
	}
	shop := saysotest.New(t, sayso.Backend(
		sayso.Action{Name: "cancel", Permissions: []string{"orders.cancel"}, Locked: true},
		func(_ context.Context, _ *sayso.Call, args order) (order, error) {
			if args.ID == "" {
				return order{}, errors.New("no such row")
			}
			return args, nil
		}))
	ada := sayso.User{Sub: "ada", Permissions: []string{"orders.cancel"}}

	if got := shop.Call(ada, "cancel", order{"A-17"}); got != (saysotest.Outcome{Status: saysotest.Succeeded, Result: `{"id":"A-17"}`}) {
		t.Errorf("got %+v", got)
	}
	if got := shop.Call(ada, "cancel", order{}); got.Status != saysotest.Unknown {
		t.Errorf("got %+v", got)
	}
	for code, got := range map[string]saysotest.Outcome{
		"missing_permission":    shop.Call(sayso.User{Sub: "bo"}, "cancel", order{"A-17"}),
		"confirmation_required": shop.CallConfirmed(sayso.Typed, ada, "cancel", order{"A-17"}),
		"invalid_arguments":     shop.Call(ada, "cancel", nil),
	} {
		if got.Status != saysotest.Failed || got.Code != code {
			t.Errorf("got %+v, want %s", got, code)
		}
	}
}
