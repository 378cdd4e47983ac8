package actions

import (
	"cmp"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session"
)

// mostChoices is how many of the registry's permissions get a box. Any other can be typed.
const mostChoices = 40

// imagined is the user that the page's form describes.
type imagined struct {
	// every gives all that the registry names.
	every  bool
	ticked []string
	typed  string
}

func imaginedOf(form url.Values) imagined {
	return imagined{form.Has("every"), form["permission"], form.Get("permissions")}
}

func (u imagined) permissions(live *apps.Revision) []string {
	if u.every {
		return permissionsOf(live)
	}
	return slices.Concat(u.ticked, strings.Fields(strings.ReplaceAll(u.typed, ",", " ")))
}

// choices are the permissions that get a box: the registry's most used, and any that is ticked.
func (u imagined) choices(live *apps.Revision) []string {
	known := permissionsOf(live)
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(known[:min(len(known), mostChoices)], u.ticked))))
}

// permissionsOf lists those that the registry names, the most used first.
func permissionsOf(live *apps.Revision) []string {
	uses := map[string]int{}
	for _, action := range live.Actions() {
		for _, permission := range action.Permissions {
			uses[permission]++
		}
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
}

type tryView struct {
	user imagined
	// holder is whoever a pasted token names, and rejection why one was not accepted.
	holder    *identity.User
	rejection *identity.Refusal

	verdicts []apps.Verdict
	totals   map[risk.Outcome]int

	chat chat
}

type chat struct {
	session.Timeline
	// draft is a message that was refused, with the problem.
	draft, problem string
}

func showTry(r *ui.Request) error {
	return tryView{user: imaginedOf(r.URL.Query())}.show(r, http.StatusOK)
}

func (v tryView) show(r *ui.Request, status int) error {
	live, wanted := r.App.Live, filterOf(r.URL.Query())
	v.totals = map[risk.Outcome]int{}
	for _, verdict := range live.Verdicts(v.user.permissions(live)) {
		v.totals[verdict.Outcome]++
		if (wanted.outcome == "" || wanted.outcome == verdict.Outcome.String()) && wanted.finds(live.Action(verdict.Action)) {
			v.verdicts = append(v.verdicts, verdict)
		}
	}
	slices.SortStableFunc(v.verdicts, func(a, b apps.Verdict) int { return cmp.Compare(b.Outcome, a.Outcome) })
	return r.Page(ui.Page{Title: "Try it", Assets: tryAssets, Status: status}, tryPage(r, v))
}

// tryToken takes a token's permissions, and keeps nothing else of it.
func tryToken(r *ui.Request) error {
	// A token holds no white space, so any that it has came with the copying.
	token := strings.TrimPrefix(strings.Join(strings.Fields(r.PostForm.Get("token")), ""), "Bearer")
	holder, err := r.App.Verify(r.Context(), token, r.Now())
	if rejection, ok := errors.AsType[*identity.Refusal](err); ok {
		return tryView{user: imaginedOf(r.PostForm), rejection: rejection}.show(r, http.StatusUnprocessableEntity)
	} else if err != nil {
		return err
	}
	return tryView{user: imagined{ticked: holder.Permissions}, holder: holder}.show(r, http.StatusOK)
}

var buttons = map[string]session.Button{"approve": session.Approve, "decline": session.Decline}

func tryChat(r *ui.Request) error {
	form := r.PostForm
	view := tryView{user: imaginedOf(form)}
	if form.Has("restart") {
		return view.show(r, http.StatusOK)
	}
	reading := session.Trial{
		By: r.Actor.Name, Thread: cmp.Or(form.Get("thread"), rand.Text()),
		User: identity.User{Sub: "imagined", Permissions: view.user.permissions(r.App.Live)},
	}
	trial := reading
	trial.Text, trial.Card, trial.Button = form.Get("text"), form.Get("card"), buttons[form.Get("answer")]
	if strings.TrimSpace(trial.Text) == "" && trial.Button == 0 {
		trial = reading // Naming a card with no words would decline it.
	}
	timeline, err := r.Sessions.Try(r.Context(), r.App.ID, trial)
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
	view.chat.Timeline = timeline
	return view.show(r, status)
}
