package dashboard

import (
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func showSignIn(r *ui.Request) error {
	if r.Can(accounts.SignedIn) {
		return r.Redirect(localPath(r.FormValue("next"), "/"))
	}
	return signInPage(r, nil)
}

func signInPage(r *ui.Request, refusal error) error {
	needsSetUp, err := r.Accounts.NeedsSetUp(r.Context())
	if err != nil {
		return err
	}
	return show(r, "Sign in", refusal, func(problem string) templ.Component { return signInForm(r, needsSetUp, problem) })
}

func signIn(r *ui.Request) error {
	cookie, err := r.Accounts.SignIn(r.Context(), loginOf(r))
	if err != nil {
		return signInPage(r, err)
	}
	r.SetSignInCookie(cookie, accounts.SignInLifetime)
	return r.Redirect(localPath(r.FormValue("next"), "/"))
}

func enterDemo(r *ui.Request) error {
	cookie, err := r.Accounts.EnterDemo(r.Context(), r.FormValue("token"))
	if err != nil {
		return err
	}
	r.SetSignInCookie(cookie, accounts.SignInLifetime)
	return r.Redirect("/")
}

func signOut(r *ui.Request) (err error) {
	if r.PostForm.Has("everywhere") {
		err = r.Accounts.SignOutEverywhere(r.Context(), r.Person.ID)
	} else {
		err = r.Accounts.SignOut(r.Context(), r.SignInCookie())
	}
	if err != nil {
		return err
	}
	r.SetSignInCookie("", 0)
	return r.Done("You are signed out.", "/sign-in")
}

// localPath returns the path and query of a URL, in a form that no browser reads as another site.
func localPath(target, otherwise string) string {
	parsed, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(parsed.Path, "/") || strings.HasPrefix(parsed.Path, "//") {
		return otherwise
	}
	return (&url.URL{Path: parsed.Path, RawQuery: parsed.RawQuery}).String()
}
