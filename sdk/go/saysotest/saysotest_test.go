package saysotest_test

import (
	"context"
	"errors"
	"testing"
	"time"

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

func TestGrantsUndoAndRoutines(t *testing.T) {
	t.Parallel()
	type email struct {
		ID string `json:"id"`
	}
	ada := sayso.User{Sub: "ada", Org: "acme", Level: new(sayso.LevelAdmin), Roles: []string{"lead"}}
	find := func(_ context.Context, request sayso.TokenRequest) (*sayso.User, error) {
		return map[string]*sayso.User{"ada": &ada}[request.Sub], nil
	}
	shop := saysotest.NewWith(t, sayso.Config{RoutineUser: find},
		sayso.Backend(sayso.Action{Name: "send", Risk: sayso.Medium, Delegable: true, Locked: true},
			func(context.Context, *sayso.Call, struct{}) (sayso.Undoable, error) {
				return sayso.WithUndo("sent", sayso.Undo{Action: "recall", Arguments: email{"m_7"}, Within: time.Minute}), nil
			}),
		sayso.Backend(sayso.Action{Name: "recall"}, func(_ context.Context, _ *sayso.Call, args email) (string, error) { return args.ID, nil }))

	sent := shop.CallConfirmed(sayso.ByGrant, ada, "send", nil)
	if sent.Result != `"sent"` || sent.Undo.Within != time.Minute || shop.Undo(ada, sent).Result != `"m_7"` {
		t.Errorf("got %+v", sent)
	}
	if user := shop.RoutineUser(sayso.TokenRequest{Sub: "ada", Org: "acme"}); user == nil || *user.Level != sayso.LevelAdmin || user.Roles[0] != "lead" {
		t.Errorf("got %+v", user)
	}
	if user := shop.RoutineUser(sayso.TokenRequest{Sub: "bo"}); user != nil {
		t.Errorf("got %+v for a user who has left", user)
	}
}
