package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/session"
)

func (s *server) routeTrials() {
	keyRoute(s, operation(http.MethodPost, appPath+"/decisions", "explain", "Explain the decision on every action for one user"), s.explain, publishKey)
	keyRoute(s, operation(http.MethodPost, appPath+"/trials", "try", "Chat as an imagined user, with every call simulated"), s.try, publishKey)
}

type decisionRequest struct {
	Permissions []string `json:"permissions,omitempty"`
	Token       string   `json:"token,omitempty" doc:"A user token, in place of permissions. One that is rejected gets 422, with the reason."`
}

type decisionList struct {
	Revision    int32          `json:"revision"`
	Permissions []string       `json:"permissions"`
	Decisions   []apps.Verdict `json:"decisions"`
}

func (s *server) explain(ctx context.Context, in *struct {
	App  string `path:"app"`
	Body decisionRequest
},
) (*body[decisionList], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	permissions := in.Body.Permissions
	if in.Body.Token != "" {
		if len(permissions) > 0 {
			return nil, fault.New(fault.Invalid, "request_invalid", "Send permissions or a token, not both.")
		}
		user, err := app.Verify(ctx, in.Body.Token, s.Now())
		if refusal, ok := errors.AsType[*identity.Refusal](err); ok {
			// Not 401, which would blame the request's own key.
			return nil, fault.New(fault.Invalid, refusal.Code, "%s", refusal.Detail)
		} else if err != nil {
			return nil, err
		}
		permissions = user.Permissions
	}
	return &body[decisionList]{decisionList{app.Live.Number, permissions, app.Live.Verdicts(permissions)}}, nil
}

type imaginedUser struct {
	Sub         string   `json:"sub"`
	Org         string   `json:"org,omitempty"`
	Name        string   `json:"name,omitempty"`
	Permissions []string `json:"permissions,omitempty"`
}

type trialRequest struct {
	User     imaginedUser              `json:"user"`
	Thread   string                    `json:"thread,omitempty" doc:"That of an earlier answer, to go on. Without it a new one starts."`
	Text     string                    `json:"text,omitempty"`
	Card     string                    `json:"card,omitempty" doc:"The id of the open card that text or approved answers."`
	Approved *bool                     `json:"approved,omitempty" doc:"A tap on the card."`
	Results  map[string]jsontext.Value `json:"results,omitempty" doc:"What calls return, by action. Any other returns a note that it was simulated."`
}

type trialResult struct {
	Thread  string           `json:"thread"`
	Moments []session.Moment `json:"moments" doc:"The whole thread, denied calls included."`
	Card    *session.Card    `json:"card,omitempty" doc:"The card that is open."`
	Failure *Refusal         `json:"failure,omitempty" doc:"How the run failed, if it did."`
}

func (s *server) try(ctx context.Context, in *struct {
	App  string `path:"app"`
	Body trialRequest
},
) (*body[trialResult], error) {
	request, user := in.Body, in.Body.User
	trial := session.Trial{
		By: actorOf(ctx), Thread: cmp.Or(request.Thread, rand.Text()), Text: request.Text, Card: request.Card, Results: request.Results,
		User: identity.User{Sub: user.Sub, Org: user.Org, Name: user.Name, Permissions: user.Permissions},
	}
	switch {
	case request.Approved == nil:
	case request.Card == "":
		return nil, fault.New(fault.Invalid, "trial_invalid", `"approved" answers a card: give its id in "card".`)
	case *request.Approved:
		trial.Button = session.Approve
	default:
		trial.Button = session.Decline
	}
	timeline, err := s.Sessions.Try(ctx, in.App, trial)
	if err != nil {
		return nil, err
	}
	result := trialResult{Thread: trial.Thread, Moments: timeline.Moments, Card: timeline.Card}
	if timeline.Failure != nil {
		result.Failure = s.problemOf(timeline.Failure)
	}
	return &body[trialResult]{result}, nil
}
