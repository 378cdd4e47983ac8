package session

import (
	"context"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/store"
)

// preview asks the backend what a call would do, ahead of its card. If it will not say, nobody is asked.
func (r *run) preview(ctx context.Context, c *call) {
	ctx, span := tracer.Start(ctx, "backend.preview")
	defer span.End()
	if b := builtinNamed(c.Action); b != nil {
		preview, err := b.preview(r, ctx, c)
		if c.Previewed, c.Preview = true, store.Document(preview); err == nil {
			_, err = delivery.ReadPreview(c.Preview)
		}
		if err != nil {
			r.thread.reject(c, err.Error())
		}
		return
	}
	request := r.backendCall(c)
	outcome := backend.RequestPreview(ctx, r.service.config.Client, r.caller.App.Backend(r.service.config.Now()), request)
	if ctx.Err() != nil {
		return
	}
	c.Previewed = true
	if outcome.Status == backend.Succeeded {
		c.Preview = outcome.Result
		return
	}
	r.thread.settle(c, errorResult(invalid, outcome.Code, outcome.Message), r.reportDelivery(ctx, c, outcome))
	if c.Repeats != "" {
		r.thread.say(sayNotPossible)
	}
}
