package dashboard

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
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
	return show(r, "Apps", refusal, func(problem string) templ.Component { return appsList(r, problem) })
}

// createApp answers with the page itself, so that the credentials are in no URL and no cookie.
func createApp(r *ui.Request) error {
	draft := apps.Draft{Settings: apps.Settings{BackendURL: field(r, "backendUrl"), Origins: listOf(field(r, "origins"))}}
	credentials, err := r.Apps.Create(r.Context(), field(r, "id"), draft, r.Actor.Name)
	if err != nil {
		return appsPage(r, err)
	}
	return r.Page(ui.Page{Title: "New app", Status: http.StatusCreated, Assets: []ui.Asset{style}}, newCredentials(r, credentials, r.Apps.Warnings(draft.Settings)))
}

func pause(r *ui.Request) error {
	if err := r.Apps.Pause(r.Context(), r.App.ID, field(r, "message"), r.Actor.Name); err != nil {
		return err
	}
	return r.Done("Paused. No action starts until you resume.", pageBefore(r))
}

func resume(r *ui.Request) error {
	if err := r.Apps.Resume(r.Context(), r.App.ID, r.Actor.Name); err != nil {
		return err
	}
	return r.Done("The assistant answers again.", pageBefore(r))
}

func pageBefore(r *ui.Request) string { return localPath(field(r, "back"), r.Path("")) }
