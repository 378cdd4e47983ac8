package session

import (
	"cmp"
	"context"
	"errors"

	"github.com/sayso-dev/sayso/registry"
)

// plan takes the thread, in memory, as far as it can go before something must happen outside.
func (r *run) plan(t *thread, halted error) step {
	t.run, t.Session.ActiveAt = r.id, r.service.config.Now()
	if errors.Is(halted, errStopped) {
		t.endTurn("stopped")
		return t.release(End{Stopped: true})
	}
	halt, _ := errors.AsType[*haltError](halted)
	if halt = cmp.Or(halt, r.caller.paused()); halt != nil {
		t.endTurn(halt.code)
		return r.fail(t, halt)
	}

	for {
		if c := t.nextCall(); c != nil {
			if next, stops := r.planCall(t, c); stops {
				return next
			}
		} else if t.Turn.Over && len(t.Turn.Tasks) > 0 {
			t.finishTask()
		} else {
			return r.planReply(t)
		}
	}
}

// planCall passes a call through the gate, and reports whether the plan stops there.
func (r *run) planCall(t *thread, c *call) (next step, stops bool) {
	switch fetch := r.gate(t, c); {
	case fetch != nil:
		return step{act: fetch}, true
	case c.Status == waiting:
		return t.release(End{Card: new(c.Card)}), true
	case c.Status == running && c.Kind == registry.Client && !r.caller.trial():
		return t.release(End{Released: new(c.callEntry(t.messages[len(t.messages)-1].id))}), true
	case c.Status == running:
		return step{act: func(ctx context.Context) { r.deliver(ctx, c) }}, true
	default:
		return step{}, false
	}
}

// planReply asks the model, unless the turn is over.
func (r *run) planReply(t *thread) step {
	refused := t.refusedOwnCall()
	switch {
	case refused != nil && refused.Direct && refused.Repeats == "":
		return r.fail(t, &haltError{code: refused.refusal().Code, text: refused.refusal().Detail})
	case t.Turn.Over, refused != nil:
	case t.insistsOnDeclined():
		t.endTurn("declined")
		t.say(sayDeclined)
	case t.Turn.Requests >= maxModelRequests:
		t.endTurn("too_many_steps")
		t.say(sayTooManySteps)
	default:
		t.needsBudget = true
		return step{act: r.askModel}
	}
	return t.release(End{})
}

func (r *run) fail(t *thread, halt *haltError) step {
	failure := halt.in(t.Locale)
	if !r.answersCard && t.Turn.Routine == nil {
		return t.release(End{Failure: failure})
	}
	t.show(message{Role: fixedSentence, Text: failure.Detail}, nil)
	return t.release(End{})
}

// release gives up the lease with the plan's save.
func (t *thread) release(end End) step {
	t.run = 0
	for _, c := range t.cards() {
		if end.Card == nil || c.Card.ID != end.Card.ID {
			end.parked = append(end.parked, new(c.Card))
		}
	}
	return step{end: &end}
}
