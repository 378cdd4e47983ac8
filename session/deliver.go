package session

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/backend"
)

// deliver sends a claimed call. Nothing cuts it short: its outcome must be known and recorded.
func (r *run) deliver(ctx context.Context, c *call) {
	t := r.thread
	ctx, span := tracer.Start(ctx, "call", trace.WithAttributes(attribute.String("sayso.action", c.Action), attribute.String("sayso.call", c.ID)))
	defer span.End()
	if b := builtinNamed(c.Action); b != nil {
		b.perform(r, ctx, c)
		return
	}
	if r.caller.trial() {
		t.succeed(c, r.caller.simulate(c.Action))
		return
	}
	outcome := backend.Deliver(context.WithoutCancel(ctx), r.service.config.Client, r.caller.App.Backend(r.service.config.Now()), r.backendCall(c))
	answer := result{Status: status(outcome.Status), Result: outcome.Result, Error: resultError{outcome.Code, outcome.Message}}
	if undo := outcome.Undo; undo != nil && c.Undoes == "" && r.caller.App.Live.Action(undo.Action) != nil {
		answer.UndoUntil = r.service.config.Now().Add(time.Duration(undo.Seconds) * time.Second).UTC()
		c.Undo = &Undo{Action: undo.Action, Arguments: undo.Arguments, ExpiresAt: answer.UndoUntil}
		if t.shared {
			answer.UndoBy = c.By
		}
	}
	t.settle(c, answer, r.reportDelivery(ctx, c, outcome))
	if c.Status == unknown && !c.Idempotent {
		t.endTurn("earlier_call_unknown")
		t.say(sayUnknown)
	}
}

func (r *run) backendCall(c *call) backend.Call {
	call := backend.Call{
		ID: c.ID, App: r.caller.App.ID, Thread: r.thread.key, Action: c.Action, Arguments: []byte(c.Arguments), Idempotent: c.Idempotent,
		UserToken: r.caller.Token, AcceptedAt: r.caller.AcceptedAt, Preview: c.Preview,
	}
	// The run's app changes only as it plans, so this is the revision under which the call was claimed.
	if action := r.caller.App.Live.Action(c.Action); action != nil {
		call.HTTP = action.HTTP
	}
	if c.started() {
		call.Method, call.By = c.Method, r.caller.User.Sub
	}
	return call
}

// reportDelivery tells the operator of trouble with the backend, and returns what the audit keeps.
func (r *run) reportDelivery(ctx context.Context, c *call, outcome backend.Outcome) audit.Detail {
	app, trouble := r.caller.App.ID, ""
	if outcome.Trouble() {
		trouble = c.Mask.Values.in(cmp.Or(outcome.Cause, outcome.Code))
		r.service.config.Log.Warn("a delivery went wrong", "app", app, "call", c.ID, "status", outcome.Status, "cause", trouble)
	}
	r.service.config.Apps.Note(ctx, app, apps.CallDelivered, trouble)
	return audit.Detail{
		Method: c.Method, Reason: outcome.Code, Explanation: outcome.Cause,
		Delivery: &audit.Delivery{HTTPStatus: outcome.HTTPStatus, Attempts: outcome.Attempts, Milliseconds: outcome.Took.Milliseconds()},
	}
}
