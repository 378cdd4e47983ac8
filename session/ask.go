package session

import (
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/risk"
)

// overflowCut is how many times smaller a history is made for the one further try after a model finds it too long.
const overflowCut = 4

// askModel streams one reply into the thread. Its calls are only proposed: the gate has them next.
func (r *run) askModel(ctx context.Context) {
	t, id, offer := r.thread, newID("msg_"), r.offer(r.thread)
	record := &ModelRequest{Revision: t.Session.Revision, Offered: t.newlyOffered(offer)}
	if levels := r.speakersAuthority(t).live.actor.Levels; levels != nil && levels.User != risk.Nobody {
		record.Levels = levels
	}
	request := model.Request{System: r.systemPrompt(t, offer.asksFirst), Messages: t.history(r.service.historyBudget(), r.recalled(ctx, t)), Tools: offer.tools}
	var modelName string
	if assistant := r.speakersAuthority(t).pinned.assistant; assistant != nil {
		modelName = assistant.Model
	}
	// What an assistant writes in a task is for the one that asked, not for the person.
	onText := func(string) {}
	if len(t.Turn.Tasks) == 0 {
		onText = func(delta string) { r.feed.write(id, delta) }
	}
	reply, err := r.requestReply(ctx, modelName, request, record, onText)
	if overflow, ok := errors.AsType[*model.Error](err); ok && overflow.Code == model.CodeContextOverflow && reply.Text == "" {
		request.Messages = t.history(sizeOf(request.Messages...)/overflowCut, "")
		reply, err = r.requestReply(ctx, modelName, request, record, onText)
	}
	if err == nil && reply.Text == "" && len(reply.Calls) == 0 && t.messages[len(t.messages)-1].Role == fromUser {
		err = &model.Error{Code: "model_silent", Detail: "The model answered with neither text nor a call."}
	}
	if ctx.Err() == nil {
		record.Failure = r.reportModel(ctx, err)
	}
	if first := reply.FirstFailure; first != nil {
		record.FellBack = first.Code
		r.service.config.Log.Warn("the fallback model answered", "app", r.caller.App.ID, "code", first.Code, "error", first)
	}
	t.countReply(record)

	t.Turn.Requests++
	t.Turn.Over = len(reply.Calls) == 0
	proposals := make([]call, len(reply.Calls))
	for i, proposal := range reply.Calls {
		proposals[i] = call{ModelID: proposal.ID, ModelName: proposal.Name, Arguments: proposal.Arguments, Cut: reply.Cut}
	}
	r.propose(t, message{id: id, Role: fromModel, Text: reply.Text, Replay: reply.Replay, Request: record}, proposals...)
}

// requestReply asks the app's model, or another of its provider's if one is named.
func (r *run) requestReply(ctx context.Context, modelName string, request model.Request, record *ModelRequest, onText func(string)) (model.Reply, error) {
	provider, err := r.caller.App.Model(modelName)
	if err != nil {
		return model.Reply{}, err
	}
	ctx, span := tracer.Start(ctx, "model.reply")
	defer span.End()
	started := time.Now()
	reply, err := provider.Reply(ctx, request, func(delta string) {
		if record.FirstTextMilliseconds == 0 {
			record.FirstTextMilliseconds = max(1, time.Since(started).Milliseconds())
		}
		onText(delta)
	})
	record.Usage, record.Milliseconds = reply.Usage, time.Since(started).Milliseconds()
	if reply.Usage == (model.Usage{}) && (err == nil || reply.Text != "") {
		// Some providers count nothing, and none does for a reply that was cut short. Budgets must still hold.
		record.Usage = model.Usage{Input: (len(request.System) + sizeOf(request.Messages...)) / bytesPerToken, Output: 1 + len(reply.Text)/bytesPerToken}
	}
	return reply, err
}

// reportModel halts the run if the model failed, and returns the failure's code.
// The person gets a fixed sentence; the cause is for the operator.
func (r *run) reportModel(ctx context.Context, cause error) (code string) {
	config, app := r.service.config, r.caller.App.ID
	if cause == nil {
		config.Apps.Note(ctx, app, apps.ModelAnswered, "")
		return ""
	}
	halt := &haltError{code: model.CodeFailed, says: sayNoModel}
	if modelErr, ok := errors.AsType[*model.Error](cause); ok {
		halt.code = modelErr.Code
	} else if errors.Is(cause, apps.ErrNoModel) {
		halt.code, halt.text = apps.ErrNoModel.Code, apps.ErrNoModel.Detail
	}
	config.Log.Error("the model did not answer", "app", app, "code", halt.code, "error", cause)
	config.Apps.Note(ctx, app, apps.ModelAnswered, cause.Error())
	r.halt(halt)
	return halt.code
}

func (t *thread) countReply(record *ModelRequest) {
	t.tokens += int64(record.Usage.Input + record.Usage.Output)
	t.samples = append(t.samples,
		usage.Sample{Metric: usage.Reply, Status: record.Failure, Amount: record.Milliseconds},
		usage.Sample{Metric: usage.InputTokens, Amount: int64(record.Usage.Input)},
		usage.Sample{Metric: usage.OutputTokens, Amount: int64(record.Usage.Output)})
	if record.FirstTextMilliseconds > 0 {
		t.samples = append(t.samples, usage.Sample{Metric: usage.FirstText, Amount: record.FirstTextMilliseconds})
	}
}
