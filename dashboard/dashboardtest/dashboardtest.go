// Package dashboardtest runs an install with its dashboard, and signs people in to it.
package dashboardtest

import (
	"net/http"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/node"
)

const (
	// App is the path of the app "shop", to which a page's name is added.
	App = "/apps/shop/"
	// Password is everyone's.
	Password = "correct horse battery"
)

// Dashboard is an install, with ways to sign people in to its pages.
type Dashboard struct {
	*apitest.Install

	t testing.TB
}

// New starts an install as [apitest.New] does. Nobody has an account yet.
func New(t testing.TB, options ...func(*node.Config)) *Dashboard {
	t.Helper()
	return Over(t, apitest.New(t, options...))
}

// Over uses the dashboard of an install that is running already.
func Over(t testing.TB, in *apitest.Install) *Dashboard { return &Dashboard{Install: in, t: t} }

// Operator signs in a new operator, named "operator".
func (d *Dashboard) Operator() *Client {
	d.t.Helper()
	link, err := d.Accounts.SetUpLink(d.t.Context())
	check(d.t, err)
	return d.redeem(link, "operator")
}

// As signs in a new member of the shop, who is named after the role.
func (d *Dashboard) As(role accounts.Role) *Client {
	d.t.Helper()
	return d.Member("shop", string(role), accounts.Membership{Role: role})
}

// Reader signs in a new viewer of the shop, named "reader", who may read conversations.
func (d *Dashboard) Reader() *Client {
	d.t.Helper()
	return d.Member("shop", "reader", accounts.Membership{Role: accounts.Viewer, ReadsConversations: true})
}

// Member signs in a new member of an app. Their invitation and joining are in the app's audit.
func (d *Dashboard) Member(app, name string, membership accounts.Membership) *Client {
	d.t.Helper()
	link, err := d.Accounts.Invite(d.t.Context(), app, membership, accounts.Actor{Name: "admin key", Operator: true})
	check(d.t, err)
	return d.redeem(link, name)
}

func (d *Dashboard) redeem(link accounts.Link, name string) *Client {
	d.t.Helper()
	client := d.Stranger()
	client.Post("/link/redeem", "token", link.Token, "name", name, "password", Password).Want(http.StatusSeeOther)
	// The welcome would otherwise be on the first page that a test reads.
	client.Get("/account")
	return client
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
