package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
)

// ErrNotFound is the answer for a page that does not exist, or that the person may not know of.
var ErrNotFound = fault.New(fault.NotFound, "page_not_found", "There is no such page, or it belongs to an app of which you are no member.")

// Request is one request to the dashboard, with who sent it and all that answering it needs.
type Request struct {
	*http.Request
	*Config
	// W is for responses that are not pages, such as an export.
	W      http.ResponseWriter
	Person accounts.Person
	// Actor is the person, with their membership of App.
	Actor accounts.Actor
	// App is nil outside /apps/{app}/.
	App *apps.App
}

// Page describes what the layout puts around a page's content.
type Page struct {
	Title string
	// Assets are the page's own stylesheets and scripts.
	Assets []Asset
	// Status is 200 unless set.
	Status int
	// PauseNotice stands with the banner of a pause, if it is set.
	PauseNotice templ.Component
}

type requestKey struct{}

func newRequest(config *Config, w http.ResponseWriter, request *http.Request) *Request {
	r := &Request{Config: config, W: w}
	r.Request = request.WithContext(context.WithValue(request.Context(), requestKey{}, r))
	return r
}

// From returns the request that a template is being rendered for.
func From(ctx context.Context) *Request { return ctx.Value(requestKey{}).(*Request) }

// Can reports whether the person has a right, in this app if the right is an app's.
func (r *Request) Can(right accounts.Right) bool { return r.Actor.Can(right) }

// HasGrants reports whether the app's users can allow anything in advance: a step-up, a delegation or a routine.
func (r *Request) HasGrants() bool {
	live := r.App.Live
	return live.HasLevels() || live.Routines || len(live.Delegable()) > 0
}

// Path returns the path of a page of this app, given as "registry?q=a", or "" for the overview.
func (r *Request) Path(page string) string { return "/apps/" + r.App.ID + "/" + page }

// With returns this page's URL with some query parameters replaced. They are given as name, value, name, value. An
// empty value removes the parameter.
func (r *Request) With(pairs ...string) string {
	query := r.URL.Query()
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).String()
}

// BaseURL is the origin at which this person reaches Sayso, for links and snippets.
func (r *Request) BaseURL() string { return cmp.Or(r.PublicURL, "http://"+r.Host) }

// Page answers with content inside the layout.
func (r *Request) Page(page Page, content templ.Component) error {
	return r.Fragment(cmp.Or(page.Status, http.StatusOK), layout(r, page, r.takeFlash(), content))
}

// Fragment answers with content alone. If rendering fails, nothing has been sent.
func (r *Request) Fragment(status int, content templ.Component) error {
	var html bytes.Buffer
	if err := content.Render(r.Context(), &html); err != nil {
		return err
	}
	r.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.W.WriteHeader(status)
	_, _ = html.WriteTo(r.W) // The browser has left.
	return nil
}

// formHeader marks a form that the dashboard's script has sent. It says whether the script wants a whole "page" or "parts" of one.
const formHeader = "Sayso-Form"

// Redirect sends the browser to another page.
func (r *Request) Redirect(path string) error {
	if r.Header.Get(formHeader) == "page" {
		// A script cannot see a redirect without following it, which would use up the next page's message.
		r.W.Header().Set("Location", path)
		r.W.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(r.W, r.Request, path, http.StatusSeeOther)
	return nil
}

// Done redirects, and shows a message on the page that follows.
func (r *Request) Done(message, path string) error {
	r.setCookie(flashCookie, url.QueryEscape(message), time.Minute)
	return r.Redirect(path)
}

// Refusal returns the text and the status of an error that may be shown, so that a form can come
// back with what was typed. For any other error, and for nil, ok is false.
func Refusal(err error) (detail string, status int, ok bool) {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return "", 0, false
	}
	return known.Detail, known.Kind.Status(), true
}

// FormPage renders a page with a form. If refusal is not nil, the page gets its status and content gets its text. An
// error that may not be shown is returned instead.
func (r *Request) FormPage(page Page, refusal error, content func(problem string) templ.Component) error {
	problem, status, ok := Refusal(refusal)
	if refusal != nil && !ok {
		return refusal
	}
	page.Status = status
	return r.Page(page, content(problem))
}

func (r *Request) fail(err error) {
	detail, status, ok := Refusal(err)
	if !ok {
		if r.Context().Err() != nil {
			return
		}
		// Log the route's pattern and not the URL, which may hold what somebody searched for.
		r.Log.Error("a page failed", "route", r.Pattern, "error", err)
		detail, status = "Sayso could not finish this. Try again; the cause is in the server's log.", http.StatusInternalServerError
	}
	title := cmp.Or(errorTitles[status], "That did not work")
	_ = r.Page(Page{Title: title, Status: status}, errorPage(r, title, detail))
}

var errorTitles = map[int]string{http.StatusNotFound: "Not found", http.StatusForbidden: "Not allowed"}

var errFormUnreadable = fault.New(fault.Malformed, "form_invalid", "The form could not be read. Go back and send it again.")

func (r *Request) readForm() error {
	r.Body = http.MaxBytesReader(r.W, r.Body, maxFormBytes)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "form_too_large", "A form holds 1 MB at most. Go back and shorten it.")
	} else if err != nil {
		return fault.Or(err, errFormUnreadable)
	}
	return nil
}
