package shop

import (
	"slices"
	"testing"

	sayso "github.com/sayso-dev/sayso/sdk/go"
	"github.com/sayso-dev/sayso/sdk/go/saysotest"
)

func TestOnlyItsSenderUndoesAnEmail(t *testing.T) {
	t.Parallel()
	mail := new(outbox)
	backend := saysotest.New(t, emailAction(mail), recallAction(mail))
	sent := backend.CallConfirmed(sayso.ByGrant, staff("maya"), "email_team", emailArgs{"warehouse", "A-1045 is urgent"})
	if got := backend.Undo(staff("ines"), sent); got.Code != "cannot_recall" || len(mail.list()) != 1 {
		t.Errorf("another's undo got %+v, and left %+v", got, mail.list())
	}
	if got := backend.Undo(staff("maya"), sent); got.Status != saysotest.Succeeded || len(mail.list()) != 0 {
		t.Errorf("the sender's undo got %+v, and left %+v", got, mail.list())
	}
}

func TestRoutinesRunOnlyForStaff(t *testing.T) {
	t.Parallel()
	backend := saysotest.NewWith(t, setup(), actions(new(orderBook), new(outbox))...)
	if u := backend.RoutineUser(sayso.TokenRequest{Sub: "theo"}); u == nil || !slices.Equal(u.Permissions, []string{permRead}) {
		t.Errorf("got %+v for the trainee", u)
	}
	if u := backend.RoutineUser(sayso.TokenRequest{Sub: "gone"}); u != nil {
		t.Errorf("got %+v for someone who has left", u)
	}
}
