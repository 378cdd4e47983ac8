package session

import (
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// maxNameBytes bounds what is kept of a name that the model invented.
const maxNameBytes = 128

// askModel streams one reply into the thread. Its calls are only proposed: the gate has them next.
func (r *run) askModel(ctx context.Context) {
	t, id := r.thread, newID("msg_")
	tools, asksFirst := r.offer(t)
	request := model.Request{System: r.systemPrompt(t, asksFirst), Messages: r.service.history(t), Tools: tools}
	reply, err := r.service.config.Model.Reply(ctx, request, func(delta string) { r.feed.write(id, delta) })
	t.Turn.Requests++

	if err != nil {
		reply = model.Reply{Text: reply.Text}
		r.failModel(ctx, err)
	}
	if reply.Text == "" && len(reply.Calls) == 0 && t.messages[len(t.messages)-1].Role == fromUser {
		r.failModel(ctx, &model.Error{Code: "model_silent", Detail: "The model answered with neither text nor a call."})
	}
	t.Turn.Over = len(reply.Calls) == 0
	position := t.length
	t.show(message{id: id, Role: fromModel, Text: reply.Text, Replay: reply.Replay, Usage: reply.Usage}, nil)
	for i, proposal := range reply.Calls {
		c := call{
			ID: newID("call_"), ModelID: proposal.ID, ModelName: proposal.Name, Arguments: proposal.Arguments, Cut: reply.Cut,
			Status: proposed, reply: position, ordinal: int32(i), unsaved: true,
		}
		if action := r.pinned.Action(proposal.Name); action != nil {
			c.Action, c.Shape = action.Name, action.Shape
		} else {
			c.Action = registry.Visible(cutText(proposal.Name, maxNameBytes))
		}
		t.calls = append(t.calls, c)
	}
}

// failModel halts the run, unless it is halted already. The person gets a fixed sentence; the cause is for the operator.
func (r *run) failModel(ctx context.Context, cause error) {
	if ctx.Err() != nil {
		return
	}
	if _, ok := errors.AsType[*fault.Error](cause); ok {
		r.halt(cause)
		return
	}
	code := model.CodeFailed
	if modelErr, ok := errors.AsType[*model.Error](cause); ok {
		code = modelErr.Code
	}
	r.service.config.Log.Error("the model did not answer", "app", r.caller.App.ID, "code", code, "error", cause)
	r.halt(fault.New(fault.Unavailable, code, sayNoModel))
}

// offer returns the actions that the model is shown, and the names of those that get a card.
func (r *run) offer(t *thread) (tools []*model.Tool, asksFirst []string) {
	all := r.pinned.Tools()
	tools = make([]*model.Tool, 0, len(all))
	for i, action := range r.pinned.Actions() {
		_, decision := r.decide(t, action.Name, t.length)
		if decision.Outcome == risk.Deny {
			continue
		}
		tools = append(tools, all[i])
		if decision.Outcome != risk.Run {
			asksFirst = append(asksFirst, all[i].WireName())
		}
	}
	return tools, asksFirst
}
