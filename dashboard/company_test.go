package dashboard_test

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/sso"
)

type claims = map[string]any

// company is an install with a mock provider, which exchanges a code for itself as the ID token.
type company struct {
	*dashboardtest.Dashboard
	t      *testing.T
	issuer string
	key    ed25519.PrivateKey
}

func newCompany(t *testing.T) *company {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: public, KeyID: "key", Algorithm: oidc.EdDSA}}, Algorithms: []string{oidc.EdDSA}}
	routes := http.NewServeMux()
	routes.Handle("/", keys)
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(claims{"access_token": "access", "token_type": "Bearer", "id_token": r.FormValue("code")})
	})
	provider := httptest.NewServer(routes)
	t.Cleanup(provider.Close)
	keys.SetIssuer(provider.URL)
	return &company{t: t, issuer: provider.URL, key: private, Dashboard: dashboardtest.New(t, func(config *node.Config) {
		config.Company = sso.Config{Issuer: provider.URL, ClientID: "sayso", GroupsClaim: "groups"}
		if err := config.SignIn.Groups.UnmarshalText([]byte("platform=operator;dev=shop:developer;all=*:viewer")); err != nil {
			t.Fatal(err)
		}
	})}
}

// begin starts a sign-in, and returns the path to which the provider would send the browser back.
func (c *company) begin(browser *dashboardtest.Client, next string, said claims) (callback string) {
	c.t.Helper()
	address, err := url.Parse(browser.Get("/sign-in/company?next=" + url.QueryEscape(next)).Want(http.StatusSeeOther).Header.Get("Location"))
	if err != nil {
		c.t.Fatal(err)
	}
	all := claims{"iss": c.issuer, "aud": "sayso", "sub": "one", "groups": "dev", "exp": c.Now().Add(time.Minute).Unix(), "nonce": address.Query().Get("nonce")}
	maps.Copy(all, said)
	encoded, _ := json.Marshal(all)
	return fmt.Sprintf("/sign-in/callback?state=%s&code=%s", address.Query().Get("state"), oidctest.SignIDToken(c.key, "key", oidc.EdDSA, string(encoded)))
}

func (c *company) signIn(said claims) (*dashboardtest.Client, *apitest.Response) {
	c.t.Helper()
	browser := c.Stranger()
	return browser, browser.Get(c.begin(browser, "/account", said))
}

func TestGroupsAreReadAgainAtEachSignIn(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	const members = dashboardtest.App + "settings/members"
	first, answer := c.signIn(claims{"groups": []string{"platform", "dev"}, "email": "Dev@example.com", "email_verified": true})
	first.Get(answer.Header.Get("Location")).Want(http.StatusOK, "Signed in as dev@example.com").Lacks("Current password")
	first.Get("/people").Want(http.StatusOK, "Company sign-in")
	first.Post(members+"/change", "name", "dev@example.com", "role", "viewer").Want(http.StatusConflict, "follow their groups")
	first.Post(members, "role", "developer").Want(http.StatusOK)

	c.signIn(claims{"groups": []string{"all"}, "email": "renamed@example.com", "email_verified": true})
	first.Get("/people").Want(http.StatusForbidden)
	first.Post(members, "role", "developer").Want(http.StatusForbidden, "takes the developer role", "which group to join").Lacks("in Settings")
	first.Get(dashboardtest.App+"unmet").Want(http.StatusForbidden, "a right of its own", "which group to join").Lacks("in Settings")
	first.Get(members).Want(http.StatusOK, "renamed@example.com").Lacks("dev@example.com", "Open invitations")
	invitation, err := c.Accounts.Invite(t.Context(), "shop", accounts.Membership{Role: accounts.Developer}, accounts.Actor{Name: "admin key", Operator: true})
	if err != nil {
		t.Fatal(err)
	}
	first.Post("/link/accept", "token", invitation.Token).Want(http.StatusConflict, "follow their groups")

	_, answer = c.signIn(claims{"groups": []string{"other"}})
	answer.Want(http.StatusForbidden, "none of your groups")
	first.Get("/account").Want(http.StatusSeeOther)

	again, _ := c.signIn(nil)
	again.Get("/account").Want(http.StatusOK)
	c.AdvanceClock(12 * time.Hour)
	again.Get("/account").Want(http.StatusSeeOther)
}

func TestOnlyTheProvidersAnswerToThisBrowserSignsIn(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	for _, wrong := range []claims{{"nonce": "other"}, {"aud": "other"}, {"azp": "other"}, {"iss": "https://other.example"}, {"exp": 1}, {"sub": ""}} {
		browser, answer := c.signIn(wrong)
		answer.Want(http.StatusServiceUnavailable, "did not work")
		browser.Get("/account").Want(http.StatusSeeOther)
	}
	browser, other := c.Stranger(), c.Stranger()
	callback := c.begin(browser, "//other.example/page", nil)
	other.Get(callback).Want(http.StatusForbidden, "another browser")
	c.begin(other, "/", nil)
	other.Get(callback).Want(http.StatusForbidden, "another browser")
	if to := browser.Get(callback).Want(http.StatusSeeOther).Header.Get("Location"); to != "/page" {
		t.Errorf("the sign-in led to %s", to)
	}

	c.Member("shop", "ana@example.com", accounts.Membership{Role: accounts.Viewer, ReadsConversations: true})
	for _, said := range []claims{
		{"sub": "two", "email": "ana@example.com", "email_verified": true},
		{"sub": "three", "email": "ana@other.example"},
		{"sub": "four", "preferred_username": "Ana@other.example"},
	} {
		namesake, _ := c.signIn(said)
		namesake.Get("/account").Want(http.StatusOK, "Signed in as ana+")
		namesake.Get(dashboardtest.App + "conversations").Want(http.StatusForbidden)
	}
}

func TestWithPasswordsOffOnlyTheCompanyAndRecoveryLetAnyoneIn(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.Operator()
	cookie, err := c.Accounts.SignIn(t.Context(), accounts.Login{Name: "operator", Password: dashboardtest.Password})
	if err != nil {
		t.Fatal(err)
	}
	invitation, err := c.Accounts.Invite(t.Context(), "shop", accounts.Membership{Role: accounts.Viewer}, accounts.Actor{Name: "admin key", Operator: true})
	if err != nil {
		t.Fatal(err)
	}
	recoverAs := func(name string) *dashboardtest.Client {
		link, err := c.Accounts.RecoveryLink(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		browser := c.Stranger()
		browser.Post("/link/redeem", "token", link.Token, "password", "a password of their own").Want(http.StatusSeeOther)
		return browser
	}
	c.signIn(claims{"email": "dev@example.com", "email_verified": true})
	recoverAs("dev@example.com").Get("/account").Want(http.StatusOK)
	c.Stranger().Post("/sign-in", "name", "dev@example.com", "password", "a password of their own").Want(http.StatusUnauthorized)

	c.Node = c.AddNode(c.DatabaseURL, func(config *node.Config) { config.SignIn.PasswordsOff = true })
	c.Stranger().Get("/sign-in").Want(http.StatusOK, "Sign in with your company").Lacks(`type="password"`)
	c.Stranger().Post("/sign-in", "name", "operator", "password", dashboardtest.Password).Want(http.StatusForbidden, "switched off")
	c.Stranger().Post("/link/redeem", "token", invitation.Token, "name", "new", "password", dashboardtest.Password).Want(http.StatusForbidden, "switched off")
	c.Admin("POST", "/v1/apps/shop/invitations", `{"role":"viewer"}`).Want(http.StatusForbidden, "passwords_off")
	recoverAs("operator").Get("/people").Want(http.StatusOK)
	if person, err := c.Accounts.Identify(t.Context(), cookie); err != nil || person.Name != "" {
		t.Errorf("a cookie from a password still signs in %q: %v", person.Name, err)
	}
}
