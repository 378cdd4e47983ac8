package admission

import (
	"context"

	"github.com/sayso-dev/sayso/internal/fault"
)

// ticket is one request's part of the accounts.
type ticket struct {
	controller *Controller
	// sender and app are nil until the request has entered, and again once it has ended.
	sender *sender
	app    *account
	// holders counts the request itself, and each piece of work that outlives it.
	holders int
	// hasActed means that the request has started a run. A refusal would then hide what came of it.
	hasActed bool
	// body and answer are the bytes that it holds, and counted is how many of those are in the accounts.
	body, answer, counted int
}

type ticketKey struct{}

// withTicket calls use under the controller's lock, if ctx has a ticket.
func withTicket(ctx context.Context, use func(*ticket) error) error {
	t, found := ctx.Value(ticketKey{}).(*ticket)
	if !found {
		return nil
	}
	t.controller.mu.Lock()
	defer t.controller.mu.Unlock()
	return use(t)
}

var errAppBusy = fault.New(fault.Unavailable, "too_busy", "The assistant is very busy. Send the same request again in a moment.")

// Enter counts a request against its user and their app. It fails if either has too many open. A second call does nothing.
func Enter(ctx context.Context, app, org, sub string) error {
	return withTicket(ctx, func(t *ticket) error {
		if t.sender != nil {
			return nil
		}
		user, ofApp := t.controller.accountsOf(senderID{app: app, org: org, name: sub})
		switch most := t.controller.limits.RequestsPerUser; {
		case most > 0 && user.requests >= most:
			return fault.New(fault.RateLimited, "rate_limited", "You can have %d requests and runs under way at once. Close some tabs, or wait for one to end.", most)
		case most > 0 && ofApp.requests >= max(requestsPerApp, most):
			return errAppBusy
		}
		t.enter(user, ofApp)
		return nil
	})
}

// EnterStaff is Enter for a key or for someone at the dashboard. Only their bytes are limited, so that a
// small request, such as a pause, gets through however busy the app is.
func EnterStaff(ctx context.Context, app, name string) {
	_ = withTicket(ctx, func(t *ticket) error {
		if t.sender == nil {
			t.enter(t.controller.accountsOf(senderID{app: app, name: name, staff: true}))
		}
		return nil
	})
}

func (t *ticket) enter(s *sender, app *account) {
	t.sender, t.app = s, app
	s.requests++
	app.requests++
}

// Hold says that the request keeps this many bytes in memory until it has been answered. It fails if there is no
// room for them. Of several calls, the largest counts.
func Hold(ctx context.Context, bytes int) error {
	return withTicket(ctx, func(t *ticket) error { return t.resize(t.body, max(t.answer, bytes), true) })
}

// Retain keeps the request in the accounts until release is called, for work that goes on after its client has left.
// From then on the request is counted, but never refused.
func Retain(ctx context.Context) (release func()) {
	_ = withTicket(ctx, func(t *ticket) error { t.holders, t.hasActed = t.holders+1, true; return nil })
	return func() { leave(ctx) }
}

func leave(ctx context.Context) {
	_ = withTicket(ctx, func(t *ticket) error {
		if t.holders--; t.holders == 0 && t.sender != nil {
			_ = t.resize(0, 0, false)
			t.sender.requests--
			t.app.requests--
			t.sender, t.app = nil, nil
		}
		return nil
	})
}

// resize changes what the request holds.
func (t *ticket) resize(body, answer int, mayRefuse bool) error {
	if t.sender == nil {
		return nil
	}
	more := max(0, body+answer-freeBytes) - t.counted
	if mayRefuse && !t.hasActed && more > 0 {
		if err := t.checkRoom(more); err != nil {
			return err
		}
	}
	t.body, t.answer = body, answer
	t.counted += more
	t.sender.bytes += more
	t.app.bytes += more
	t.controller.node.bytes += more
	return nil
}

func errHoldsTooMuch(share int) error {
	return fault.New(fault.RateLimited, "rate_limited",
		"Your open requests can hold %d MiB at once. Close some tabs, or wait for them to load, and send this again.", share>>20)
}

func (t *ticket) checkRoom(more int) error {
	all := t.controller.limits.Bytes
	// A request that is alone in an account always fits, so that no limit here makes anything impossible.
	lacksRoom := func(a *account, most int) bool { return all > 0 && a.bytes > t.counted && a.bytes+more > most }
	switch {
	case lacksRoom(&t.sender.account, all/userShare):
		return errHoldsTooMuch(all / userShare)
	case lacksRoom(t.app, all/appShare), lacksRoom(&t.controller.node, all):
		return errAppBusy
	}
	return nil
}
