package session

import (
	"cmp"
	"context"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/registry"
)

// preview asks the backend what a call would do, ahead of its card. If it will not say, nobody is asked.
func (r *run) preview(ctx context.Context, c *call) {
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

func (face *CardFace) addPreview(c *call) {
	preview, err := backend.ReadPreview(c.Preview)
	if err != nil {
		return
	}
	face.Summary, face.Warning = cmp.Or(registry.Visible(preview.Summary), face.Summary), registry.Visible(preview.Warning)
	for _, field := range preview.Fields {
		face.Fields = append(face.Fields, Field{Name: registry.Visible(field.Name), Value: registry.Visible(field.Value), Preview: true})
	}
}
