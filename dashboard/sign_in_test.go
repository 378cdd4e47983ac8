package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/dashboard"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestSigningInReturnsToThePageButNeverToAnotherSite(t *testing.T) {
	d := start(t)
	d.As(accounts.Viewer)
	leadsTo(t, d.Stranger().Get(app+"audit?q=a"), "/sign-in?next="+url.QueryEscape(app+"audit?q=a"))
	for next, want := range map[string]string{
		app + "audit?q=a": app + "audit?q=a", "": "/", "https://evil.example": "/", "//evil.example": "/", "///evil.example": "/",
		`/\evil.example`: "/%5Cevil.example", "/%2Fevil.example": "/", "/\t/evil.example": "/", "javascript:alert(1)": "/", "/.//evil.example": "/evil.example",
	} {
		leadsTo(t, d.Stranger().Post("/sign-in", "name", " Viewer ", "password", password, "next", next), want)
	}
}

func TestSigningOutEndsTheCookieOnTheServer(t *testing.T) {
	d := start(t)
	first, second, third, thief := d.As(accounts.Viewer), d.Stranger(), d.Stranger(), d.Stranger()
	third.Post("/sign-in", "name", "viewer", "password", password)
	cookie, _, _ := strings.Cut(second.Post("/sign-in", "name", "viewer", "password", password).Header.Get("Set-Cookie"), ";")
	thief.Header.Set("Cookie", cookie)
	thief.Get("/account").Want(http.StatusOK)

	second.Submit("/sign-out").Want(http.StatusOK, "You are signed out")
	thief.Get("/account").Want(http.StatusSeeOther)
	third.Get("/account").Want(http.StatusOK)
	first.Post("/sign-out", "everywhere", "")
	third.Get("/account").Want(http.StatusSeeOther)
}

func TestBehindHTTPSTheCookieIsSecureAndPagesCarryThePolicy(t *testing.T) {
	d := start(t)
	d.As(accounts.Viewer)
	config := d.Dashboard.Config
	config.PublicURL = "https://sayso.example"
	request := httptest.NewRequest(http.MethodPost, "http://10.0.0.1/sign-in", strings.NewReader(url.Values{"name": {"viewer"}, "password": {password}}.Encode()))
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {config.PublicURL}}
	answer := httptest.NewRecorder()
	dashboard.New(config).Beside(nil).ServeHTTP(answer, request)
	for name, parts := range map[string][]string{
		"Set-Cookie":              {"__Host-sayso_sign_in=", "; Secure", "; HttpOnly", "SameSite=Lax"},
		"Content-Security-Policy": {"default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"},
		"Cache-Control":           {"no-store"},
	} {
		for _, part := range parts {
			if got := answer.Header().Get(name); !strings.Contains(got, part) {
				t.Errorf("%s is %q, without %q", name, got, part)
			}
		}
	}
}

func TestAssetsAreKeptForGood(t *testing.T) {
	stranger := start(t).Stranger()
	sheet := stranger.Get(find(t, stranger.Get("/sign-in"), `stylesheet" href="([^"]+)`)).Want(http.StatusOK, "--accent")
	if got := sheet.Header.Get("Cache-Control"); !strings.Contains(got, "immutable") {
		t.Errorf("Cache-Control is %q", got)
	}
}

func TestAnInvitationIsAcceptedWithAnAccountThatExists(t *testing.T) {
	d := start(t)
	d.Admin("POST", "/v1/apps", `{"id":"crm"}`).Want(http.StatusCreated)
	d.Member("crm", "grace", accounts.Membership{Role: accounts.Viewer})
	developer := d.As(accounts.Developer)
	link := find(t, developer.Post(app+"settings/members", "role", "product"), `<pre>([^<]+)`)
	developer.Get(app+"settings/members").Want(http.StatusOK, "Open invitations").Lacks(link)

	grace := d.Stranger()
	grace.Post("/link", "token", link+"\n").Want(http.StatusOK, "developer invites you")
	grace.Post("/link/sign-in", "token", link, "name", "grace", "password", "a guess").Want(http.StatusUnauthorized)
	developer.Post("/link/accept", "token", link).Want(http.StatusConflict, "still works")
	grace.Post("/link/sign-in", "token", link, "name", "grace", "password", password).Want(http.StatusSeeOther)
	grace.Get("/apps").Want(http.StatusOK, "/apps/crm/", app, "Product")
	grace.Post("/link", "token", link).Want(http.StatusNotFound, "used already")
}
