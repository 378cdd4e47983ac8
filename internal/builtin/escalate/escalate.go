// Package escalate lets the model offer to pass the conversation to a person at the app's help desk.
package escalate

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/helpdesk"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

const name = "sayso_escalate"

type action struct{ desk *helpdesk.Service }

// Action returns the built-in. It shares the conversation, so only a tap runs it.
func Action(desk *helpdesk.Service) *builtin.Action {
	return &builtin.Action{
		Definition: registry.Action{
			Name: name, Risk: risk.Medium, RequireUIConfirmation: true, Preview: true,
			// A request that went unconfirmed is sent again under the same id, so asking again is safe.
			Idempotent: true,
			Description: "Offers the person a card that passes this conversation to a human at the app's help desk. Use it when they ask for a human, " +
				"or when you are stuck: nothing that you have can do or answer what they need, or your calls keep failing. The card asks them, so do not ask first.",
			Parameters: jsontext.Value(`{"type":"object","required":["summary"],"properties":{"summary":{"type":"string","minLength":1,"maxLength":1000,
				"description":"What they need and what has been tried, in a few sentences and in their language. They and the help desk both read it."}}}`),
		},
		CardTitle: sentence.EscalateTitle,
		Available: available,
		Preview:   preview,
		Execute:   action{desk}.execute,
	}
}

// available leaves out an assistant at work on another's task, since it does not see the conversation.
func available(env *builtin.Env) bool { return env.App.HelpDesk && len(env.Assistants) <= 1 }

// standing is what has come of the person's requests in this thread, within the lifetime of a request.
type standing struct {
	// ticket is set if the help desk has confirmed one.
	ticket *helpdesk.Ticket
	// unconfirmed is the id of the first call that the help desk may or may not have got.
	unconfirmed string
}

func standingOf(env *builtin.Env) (s standing) {
	for _, call := range env.Calls.SettledCalls(name, env.User.Sub) {
		switch {
		case env.Now.Sub(call.ProposedAt) >= helpdesk.Lifetime:
		case call.Status == executor.Succeeded:
			s.ticket = new(helpdesk.ReadTicket(call.Result))
		case call.Status == executor.Unknown && s.unconfirmed == "":
			s.unconfirmed = call.ID
		}
	}
	return s
}

func preview(_ context.Context, env *builtin.Env, call executor.Call) executor.Outcome {
	if ticket := standingOf(env).ticket; ticket != nil {
		return builtin.Rejected(errors.New(tell(sentence.EscalatedBefore, *ticket, env.Locale)))
	}
	return builtin.Previewed(delivery.Preview{Summary: sentence.Escalate.In(env.Locale), Fields: delivery.Fields{
		{Name: sentence.EscalationSummary.In(env.Locale), Value: builtin.Arguments[helpdesk.Request](call.Arguments).Summary},
	}})
}

func (a action) execute(ctx context.Context, env *builtin.Env, call executor.Call) (outcome executor.Outcome) {
	if env.Origin == turn.Trial {
		return executor.Success(map[string]any{"simulated": true, "note": "This is a trial, so nothing was sent to the help desk."})
	}
	earlier := standingOf(env)
	if earlier.ticket != nil {
		// Another card of the person's was tapped since this one was previewed.
		said := tell(sentence.EscalatedBefore, *earlier.ticket, env.Locale)
		outcome = executor.Failure("already_escalated", said)
		outcome.Closing = said
		return outcome
	}
	outcome = a.desk.Escalate(ctx, call, env.Shared, cmp.Or(earlier.unconfirmed, call.ID))
	switch outcome.Status {
	case executor.Succeeded:
		outcome.Closing = tell(sentence.Escalated, helpdesk.ReadTicket(outcome.Result), env.Locale)
	case executor.Failed:
		outcome.Closing = sentence.EscalationFailed.In(env.Locale)
	default:
		outcome.Closing = sentence.EscalationUnknown.In(env.Locale)
	}
	return outcome
}

// tell follows a sentence with whichever parts the ticket has.
func tell(opening sentence.Key, ticket helpdesk.Ticket, locale string) string {
	said := []string{opening.In(locale)}
	if ticket.Reference != "" {
		said = append(said, sentence.EscalationReference.With(locale, ticket.Reference))
	}
	if ticket.Link != "" {
		said = append(said, sentence.EscalationLink.With(locale, ticket.Link))
	}
	return strings.Join(said, " ")
}
