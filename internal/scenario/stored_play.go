package scenario

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/approval"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/wording"
	"github.com/sayso-dev/sayso/session"
)

// Play runs a stored scenario on the live wording with a draft's edits. A scenario that is refused, as when a publish has
// removed its action, fails with the reason. Its trial is deleted afterwards, since it may repeat a real user's words.
func (s Suite) Play(ctx context.Context, scenario uuid.UUID, draft []wording.Edit) (Result, error) {
	stored, err := s.Get(ctx, scenario)
	if err != nil {
		return Result{}, err
	}
	var t thread
	var failures []string
	parsed, err := s.parse(stored.Source)
	if err == nil {
		local := localTrial{suite: s, draft: draft}
		parsed.User.Sub = cmp.Or(parsed.User.Sub, "scenario-"+scenario.String()[:8])
		t, failures, err = parsed.play(ctx, local.post)
		if cleanUp := s.Apps.DB.ScenarioDeleteTrial(context.WithoutCancel(ctx), local.thread); cleanUp != nil {
			return Result{}, cleanUp
		}
	}
	if refusal, isRefused := errors.AsType[*fault.Error](err); isRefused {
		failures, err = []string{refusal.Detail}, nil
	}
	result := resultOf(stored.Name, t, failures)
	result.Warnings = parsed.warnings(s.App.Live.Manifest)
	return result, err
}

// localTrial plays one scenario's steps on this node, as POST /trials does for a command.
type localTrial struct {
	suite  Suite
	draft  []wording.Edit
	thread uuid.UUID
}

func (l *localTrial) post(ctx context.Context, _ string, request, answer any) error {
	step := request.(trial)
	in := session.Trial{
		By: l.suite.By, User: step.User.identity(), Thread: cmp.Or(step.Thread, rand.Text()), Text: step.Text, Card: step.Card, Answer: step.cardAnswer(),
		Assistant: step.Assistant, Results: step.Results, Draft: l.draft,
	}
	if second := step.Approval; second != nil {
		in.Approver, in.Approval.ID = second.By.identity(), second.ID
		if second.Approved {
			in.Approval.Choice = approval.Approve
		}
	}
	l.thread = in.ThreadID(l.suite.App)
	timeline, err := l.suite.Sessions.Try(ctx, l.suite.App.ID, in)
	if err != nil {
		return err
	}
	played := map[string]any{"thread": in.Thread, "moments": timeline.Moments, "card": timeline.Card}
	if failure := timeline.Failure; failure != nil {
		played["failure"] = map[string]string{"code": failure.Code, "detail": failure.Detail}
	}
	return json.Unmarshal(store.Document(played), answer)
}

func (u User) identity() identity.User {
	return identity.User{Sub: u.Sub, Org: u.Org, Name: u.Name, Permissions: u.Permissions, Level: u.Level, Roles: u.Roles}
}

func (t trial) cardAnswer() (answer card.Answer) {
	switch {
	case t.Choice != "":
		answer.Button, answer.Choice = card.Choose, t.Choice
	case t.EditedArgs != nil:
		answer.Button, answer.Arguments = card.Edit, t.EditedArgs
	case t.Approved == nil:
	case *t.Approved:
		answer.Button = card.Approve
	default:
		answer.Button = card.Decline
	}
	if t.Also != nil {
		answer.Ticks = &card.Ticks{Also: t.Also, SkipFirst: t.SkipFirst}
	}
	return answer
}
