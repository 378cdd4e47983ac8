package actions

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/approval"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/wording"
	"github.com/sayso-dev/sayso/internal/wording/draft"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session"
)

type tryView struct {
	user imagined
	// holder is whoever a pasted token names, and rejection why one was not accepted.
	holder    *identity.User
	rejection *identity.Refusal

	// levels are nil where the app has none. barred says why the user cannot talk to the assistant, and problem what is wrong with the form.
	levels          *risk.Levels
	barred, problem string
	// paused means that the user's org is, which a trial ignores.
	paused bool

	verdicts []apps.Verdict
	totals   map[result]int

	chat chat
	// hasDraft means that whoever is trying has edits of wording that are not live.
	hasDraft bool
}

type chat struct {
	session.Timeline
	// draft is a message that was refused, with the problem.
	draft, problem string
	// greeting and suggestions are the overrides that the widget would show. They are empty where the page's own hold.
	greeting, suggestions string
}

// pageText returns the override of a text of the widget's, as the imagined user would get it.
func (v tryView) pageText(r *ui.Request, own *draft.Draft, key wording.Key) string {
	text := r.App.Live.Wording.Text(key)
	if edit := own.Edit(key); edit != nil && v.user.onDraft {
		text = edit.Text
	}
	return *cmp.Or(text, new(""))
}

// cardReason is why the open card was shown.
func (c chat) cardReason() risk.Reason {
	for _, moment := range slices.Backward(c.Moments) {
		for _, call := range moment.Calls {
			if call.ID == c.Card.Call && len(call.Events) > 0 {
				return risk.Reason(call.Events[0].Reason)
			}
		}
	}
	return ""
}

func showTry(r *ui.Request) error {
	return tryView{user: imaginedOf(r.URL.Query())}.show(r, http.StatusOK)
}

func (v tryView) show(r *ui.Request, status int) error {
	live, wanted := r.App.Live, filterOf(r.URL.Query())
	own, err := draft.Read(r.Context(), r.Apps, r.App, r.Actor.PersonID)
	if err != nil {
		return err
	}
	v.hasDraft = len(own.Edits) > 0
	v.chat.greeting, v.chat.suggestions = v.pageText(r, own, wording.Greeting), v.pageText(r, own, wording.Suggestions)
	user, levelErr := v.user.identity(live)
	org, orgErr := r.Apps.Org(r.Context(), r.App, user.Org)
	if problem, refusal, refused := ui.Refusal(cmp.Or(levelErr, orgErr, live.CheckAssistant(v.user.assistant))); refused {
		v.problem = problem
		return r.Page(ui.Page{Title: "Try it", Assets: tryAssets, Status: refusal}, tryPage(r, v))
	} else if orgErr != nil {
		return orgErr
	}
	v.paused = org.Paused != nil
	actor := r.App.ActorOf(user, v.user.assistant)
	if denial, barred := actor.Barred(); barred {
		v.barred = denial.Explain()
	}
	v.levels, v.totals = actor.Levels(), map[result]int{}
	for _, verdict := range live.Verdicts(actor, org, nil) {
		shown := resultOf(verdict.Outcome, verdict.Reason)
		v.totals[shown]++
		if outcomeMatches := wanted.outcome == "" || wanted.outcome == shown.key; outcomeMatches && wanted.finds(live.Action(verdict.Action)) {
			v.verdicts = append(v.verdicts, verdict)
		}
	}
	slices.SortStableFunc(v.verdicts, func(a, b apps.Verdict) int { return cmp.Compare(b.Outcome, a.Outcome) })
	return r.Page(ui.Page{Title: "Try it", Assets: tryAssets, Status: status}, tryPage(r, v))
}

// tryToken takes a token's org, permissions, level and roles, and keeps nothing else of it.
func tryToken(r *ui.Request) error {
	// A token holds no white space, so any that it has came with the copying.
	token := strings.TrimPrefix(strings.Join(strings.Fields(r.PostForm.Get("token")), ""), "Bearer")
	holder, err := r.App.Verify(r.Context(), token, r.Now())
	if rejection, ok := errors.AsType[*identity.Refusal](err); ok {
		return tryView{user: imaginedOf(r.PostForm), rejection: rejection}.show(r, http.StatusUnprocessableEntity)
	} else if err != nil {
		return err
	}
	user := imaginedAs(r.App.Live, holder, r.PostForm.Get("assistant"))
	user.onDraft = r.PostForm.Has("draft")
	return tryView{user: user, holder: holder}.show(r, http.StatusOK)
}

func tryChat(r *ui.Request) error {
	form := r.PostForm
	view := tryView{user: imaginedOf(form)}
	if form.Has("restart") {
		return view.show(r, http.StatusOK)
	}
	user, err := view.user.identity(r.App.Live)
	reading := session.Trial{By: r.Actor.Name, Thread: cmp.Or(form.Get("thread"), rand.Text()), User: *user, Assistant: view.user.assistant}
	trial := reading
	trial.Text, trial.Card, trial.Answer = form.Get("text"), form.Get("card"), answerOf(form)
	if strings.TrimSpace(trial.Text) == "" && trial.Answer.Button == 0 {
		trial = reading // Naming a card with no words would decline it.
	}
	if view.user.onDraft {
		own, err := draft.Read(r.Context(), r.Apps, r.App, r.Actor.PersonID)
		if err != nil {
			return err
		}
		trial.Draft = own.Edits
	}
	var timeline session.Timeline
	if id := cmp.Or(form.Get("approve"), form.Get("refuse")); id != "" && err == nil {
		trial.Approval = approval.Answer{ID: id}
		if form.Has("approve") {
			trial.Approval.Choice = approval.Approve
		}
		timeline, err = r.Sessions.Try(r.Context(), r.App.ID, reading)
		trial.Approver = secondPerson(*user, timeline, id)
	}
	if err == nil {
		timeline, err = r.Sessions.Try(r.Context(), r.App.ID, trial)
	}
	problem, status, refused := ui.Refusal(err)
	switch {
	case refused:
		view.chat.draft, view.chat.problem = trial.Text, problem
		// If even reading is refused, there is no thread to show.
		timeline, _ = r.Sessions.Try(r.Context(), r.App.ID, reading)
	case err != nil:
		return err
	case timeline.Failure != nil:
		view.chat.problem = timeline.Failure.Detail
	}
	if open := timeline.Card; open != nil && len(open.Faults) > 0 {
		// The form keeps what was typed.
		open.Arguments = form.Get("arguments")
	}
	view.chat.Timeline = timeline
	return view.show(r, status)
}

// secondPerson imagines a colleague of the user's who also has what one of the thread's requests asks for.
func secondPerson(user identity.User, timeline session.Timeline, request string) identity.User {
	user.Sub, user.Name = "second person", ""
	for _, moment := range timeline.Moments {
		for _, call := range moment.Calls {
			if call.Approval != nil && call.Approval.ID == request {
				user.Permissions = slices.Concat(user.Permissions, call.Approval.Approvers)
			}
		}
	}
	return user
}
