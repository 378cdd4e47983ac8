package dashboard

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
)

func goHome(r *ui.Request) error {
	switch {
	case !r.Can(accounts.SignedIn):
		return r.Redirect("/sign-in")
	case len(r.Person.Apps) == 1:
		return r.Redirect("/apps/" + r.Person.Apps[0].ID + "/")
	default:
		return r.Redirect("/apps")
	}
}

func showApps(r *ui.Request) error { return appsPage(r, nil) }

func appsPage(r *ui.Request, refusal error) error {
	return show(r, "Apps", refusal, func(problem string) templ.Component { return appsList(r, ui.WithLabels(problem)) })
}

// createApp answers with the page itself, so that the credentials are in no URL and no cookie.
func createApp(r *ui.Request) error {
	draft := apps.Draft{Settings: apps.Settings{BackendURL: field(r, "backendUrl"), Origins: listOf(field(r, "origins"))}}
	credentials, err := r.Apps.Create(r.Context(), field(r, "id"), draft, r.Actor.Name)
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Code == "app_exists" {
		err = fault.New(fault.Conflict, known.Code,
			"The app %s exists already. Choose another id. If you have just made it and did not get its keys, make new ones in its Settings.", field(r, "id"))
	}
	if err != nil {
		return appsPage(r, err)
	}
	return r.Page(ui.Page{Title: "New app", Status: http.StatusCreated, Assets: []ui.Asset{style}}, newCredentials(r, credentials, r.Apps.Warnings(draft.Settings)))
}
