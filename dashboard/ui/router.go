package ui

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/connections"
	"github.com/sayso-dev/sayso/internal/conversations"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/knowledge"
	"github.com/sayso-dev/sayso/internal/sources"
	"github.com/sayso-dev/sayso/internal/sso"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/unmet"
	"github.com/sayso-dev/sayso/session"
)

const (
	maxFormBytes = 1 << 20

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Config holds what the dashboard depends on.
type Config struct {
	DB            *store.DB
	Apps          *apps.Service
	Sessions      *session.Service
	Accounts      *accounts.Service
	Connections   *connections.Service
	Conversations *conversations.Searcher
	Unmet         *unmet.Service
	Knowledge     *knowledge.Service
	Sources       *sources.Service
	// Company is nil unless people can sign in at a company's identity provider.
	Company *sso.Provider
	// PublicURL is the origin at which people reach Sayso, or empty if that is the listener itself.
	PublicURL string
	Now       func() time.Time
	Log       *slog.Logger
}

// Handler answers a request whose sender has the route's right. An error becomes an error page.
type Handler func(*Request) error

// Route is one registered route.
type Route struct{ Method, Pattern string }

// Router holds the dashboard's routes. Every route must name the right that it requires.
type Router struct {
	Config
	mux       *http.ServeMux
	crossSite *http.CrossOriginProtection
	routes    []Route
	// sections holds the first path segment of every route.
	sections map[string]bool
	// uploads holds the routes that read their own form.
	uploads map[string]bool
}

// NewRouter returns a router that serves only the assets.
func NewRouter(config Config) *Router {
	router := &Router{Config: config, mux: http.NewServeMux(), crossSite: http.NewCrossOriginProtection(), sections: map[string]bool{"assets": true}}
	router.uploads = map[string]bool{}
	// Behind a proxy that rewrites Host, a browser that sends only Origin would look like another site, so the public
	// URL is trusted explicitly. An empty URL gives an error and trusts nothing, as intended.
	_ = router.crossSite.AddTrustedOrigin(config.PublicURL)
	router.mux.HandleFunc("GET /assets/{name}", serveAsset)
	router.mux.Handle("/", router.guard(accounts.SignedIn, func(*Request) error { return ErrNotFound }))
	return router
}

// Get adds a page. A pattern that ends in a slash matches that path alone.
func (rt *Router) Get(pattern string, right accounts.Right, handle Handler) {
	rt.add(http.MethodGet, pattern, right, handle)
}

// Post adds the target of a form, which is parsed before handle is called.
func (rt *Router) Post(pattern string, right accounts.Right, handle Handler) {
	rt.add(http.MethodPost, pattern, right, handle)
}

func (rt *Router) add(method, pattern string, right accounts.Right, handle Handler) {
	if strings.HasPrefix(pattern, "/apps/{app}/") != (right >= accounts.View) {
		panic("ui: " + pattern + ": routes under /apps/{app}/, and only those, take a right in the app")
	}
	rt.routes = append(rt.routes, Route{method, pattern})
	rt.sections[segment(pattern, 0)] = true
	if strings.HasSuffix(pattern, "/") {
		pattern += "{$}"
	}
	rt.mux.Handle(method+" "+pattern, rt.guard(right, handle))
}

// Routes lists all that were added.
func (rt *Router) Routes() []Route { return rt.routes }

// Beside serves the dashboard's paths, and leaves all others to the API.
func (rt *Router) Beside(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !rt.sections[segment(r.URL.Path, 0)] {
			api.ServeHTTP(w, r)
			return
		}
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		rt.mux.ServeHTTP(w, r)
	})
}

func (rt *Router) guard(right accounts.Right, handle Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r := newRequest(&rt.Config, w, request)
		if err := rt.serve(r, right, handle); err != nil {
			r.fail(err)
		}
	})
}

func (rt *Router) serve(r *Request, right accounts.Right, handle Handler) (err error) {
	if rt.crossSite.Check(r.Request) != nil {
		return fault.New(fault.Forbidden, "cross_site", "This form was sent from another site, so nothing was changed. Use the dashboard's own page.")
	}
	if cookie := r.SignInCookie(); cookie != "" {
		if r.Person, err = r.Accounts.Identify(r.Context(), cookie); err != nil {
			return err
		}
	}
	app := r.PathValue("app")
	r.Actor = r.Person.In(app)
	if right != accounts.Public && !r.Can(accounts.SignedIn) {
		if r.Header.Get(formHeader) != "" {
			// Leaving for the sign-in page would lose what was typed.
			return fault.New(fault.Forbidden, "signed_out", "You have been signed out, so nothing was changed. Sign in again in another tab, and then try again here.")
		}
		if r.Method == http.MethodPost {
			return r.Redirect("/sign-in")
		}
		return r.Redirect("/sign-in?next=" + url.QueryEscape(r.URL.RequestURI()))
	}
	if app != "" {
		// An app that the person may not see gets the same answer as one that does not exist.
		if !r.Can(accounts.View) {
			return ErrNotFound
		}
		if r.App, err = r.Apps.Get(r.Context(), app); err != nil {
			return err
		}
	}
	if !r.Can(right) {
		return fault.New(fault.Forbidden, "right_missing", "%s", refusal(right, r.Person))
	}
	admission.EnterStaff(r.Context(), app, r.Actor.Name)
	if r.Method == http.MethodPost && !rt.uploads[r.Pattern] {
		if err := r.readForm(); err != nil {
			return err
		}
	}
	return handle(r)
}

// refusal says who has a right, and how this person can get it.
func refusal(right accounts.Right, person accounts.Person) string {
	switch {
	case right == accounts.Operate:
		return "Only an operator of this install can do this."
	case person.ByGroups:
		return whoMay[right] + " Your rights follow your company's groups. Ask whoever runs Sayso which group to join, and then sign in again."
	case right == accounts.ReadConversations:
		return whoMay[right] + " An operator, or a developer who has it, can give it to you in Settings."
	default:
		return whoMay[right] + " A developer of this app can change yours in Settings."
	}
}

var whoMay = map[accounts.Right]string{
	accounts.Steer:             "This takes the product or developer role.",
	accounts.Manage:            "This takes the developer role.",
	accounts.ReadConversations: "Conversations are private, and reading them is a right of its own.",
}

// segment returns one part of a path, counting from 0.
func segment(path string, index int) string {
	if parts := strings.SplitN(path, "/", index+3); len(parts) > index+1 {
		return parts[index+1]
	}
	return ""
}
