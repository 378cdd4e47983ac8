package shop

import (
	"strings"
	"testing"

	sayso "github.com/sayso-dev/sayso/sdk/go"
	"github.com/sayso-dev/sayso/sdk/go/saysotest"
)

func TestPreviewsChangeNothing(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, action string
		args         any
		says         string
	}{
		{"where the money goes", "refund_order", refundArgs{"A-1042", 42.1}, `"Refund $42.10 to Visa 4242"`},
		{"what is left", "refund_order", refundArgs{"A-1042", 42.1}, "$128.50 becomes $86.40"},
		{"goods given away", "refund_order", refundArgs{"A-1042", 128.5}, `"warning":"This refunds all`},
		{"an impossible refund", "refund_order", refundArgs{"A-1042", 200}, "Only $128.50 is left"},
		{"an amount that is no argument", "cancel_order", orderArgs{"A-1042"}, "refund $128.50 to Visa 4242"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			backend, book := newBackend(t)
			before, _ := book.get("A-1042")
			got := backend.Propose(staff("ines"), tt.action, tt.args).Preview
			if after, _ := book.get("A-1042"); !strings.Contains(got.Result+got.Message, tt.says) || after != before {
				t.Errorf("got %+v and %+v, want %q and no change", got, after, tt.says)
			}
		})
	}
}

func TestAChangedOrderIsNotRefunded(t *testing.T) {
	t.Parallel()
	backend, book := newBackend(t)
	args := refundArgs{"A-1042", 20}
	card := backend.Propose(staff("maya"), "refund_order", args)
	backend.Call(staff("ines"), "refund_order", args)

	got := card.Confirm(sayso.Tapped)
	if o, _ := book.get("A-1042"); got.Status != saysotest.Failed || got.Code != "order_changed" || o.Refunded != 2000 {
		t.Errorf("got %+v with %s refunded", got, o.Refunded)
	}
	if again := backend.Propose(staff("maya"), "refund_order", args).Preview; !strings.Contains(again.Result, "$20.00 of this order has been refunded") {
		t.Errorf("the next card has no warning: %+v", again)
	}
}
