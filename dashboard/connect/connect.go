// Package connect serves the dashboard's Connections pages: the outside APIs and MCP servers that an app's actions call, and who has a credential for each.
package connect

import (
	_ "embed"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/connections"
)

const pageSize = 50

var (
	//go:embed connect.css
	css    []byte
	assets = []ui.Asset{ui.NewAsset("connect.css", css)}
)

// Routes adds the pages. Those of one connection take its name in the query.
func Routes(router *ui.Router) {
	const path = "/apps/{app}/connections"
	router.Get(path, accounts.View, showList)
	router.Get(path+"/new", accounts.Manage, showNew)
	router.Post(path+"/new", accounts.Manage, add)
	router.Get(path+"/view", accounts.View, withConnection(showOne))
	router.Get(path+"/edit", accounts.Manage, withConnection(showEdit))
	router.Post(path+"/edit", accounts.Manage, withConnection(save))
	router.Post(path+"/test", accounts.Manage, withConnection(test))
	router.Post(path+"/tools", accounts.Manage, withConnection(listTools))
	router.Post(path+"/tools/authorize", accounts.Manage, withConnection(beginSignIn))
	router.Post(path+"/secret", accounts.Manage, withConnection(replaceSecret))
	router.Post(path+"/delete", accounts.Manage, withConnection(remove))
	router.Post(path+"/disconnect", accounts.Steer, withConnection(disconnect))
}

func withConnection(handle func(*ui.Request, connections.Connection) error) ui.Handler {
	return func(r *ui.Request) error {
		c, err := r.Connections.Get(r.Context(), r.App.ID, r.URL.Query().Get("name"))
		if err != nil {
			return err
		}
		return handle(r, c)
	}
}

func pathOf(r *ui.Request, page, name string) string {
	return r.Path("connections/" + page + "?name=" + url.QueryEscape(name))
}

// show renders a page. If refusal is not nil, the page shows the reason.
func show(r *ui.Request, title string, refusal error, content func(problem string) templ.Component) error {
	labelled := func(problem string) templ.Component { return content(withLabel(problem)) }
	return r.FormPage(ui.Page{Title: title, Assets: assets}, refusal, labelled)
}

// countActions returns how many of the published actions name each connection.
func countActions(r *ui.Request) map[string]int {
	counts := map[string]int{}
	for _, action := range r.App.Live.Actions() {
		if action.Connection != "" {
			counts[action.Connection]++
		}
	}
	return counts
}

func showList(r *ui.Request) error {
	all, err := r.Connections.List(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	actions := countActions(r)
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(actions)), func(name string) bool {
		return slices.ContainsFunc(all, func(c connections.Connection) bool { return c.Name == name })
	})
	return r.Page(ui.Page{Title: "Connections", Assets: assets}, listPage(r, all, actions, missing))
}

// details is what a connection's own page shows.
type details struct {
	connections.Connection
	holders []connections.Holder
	// next is the cursor of the holders' next page.
	next   string
	tested *connections.TestResult
	// signInURL is where a developer signs in to list an MCP server's tools.
	signInURL string
}

func showOne(r *ui.Request, c connections.Connection) error {
	return showDetails(r, details{Connection: c}, nil)
}

func showDetails(r *ui.Request, d details, refusal error) (err error) {
	if d.holders, d.next, err = r.Connections.Holders(r.Context(), r.App.ID, d.Name, r.URL.Query().Get("cursor"), pageSize); err != nil {
		return err
	}
	return show(r, titleOf(d.Connection)+" · Connections", refusal, func(problem string) templ.Component { return detailsPage(r, d, problem) })
}

func showRefused(r *ui.Request, c connections.Connection, refusal error) error {
	c, err := afterRefusal(r, c, refusal)
	if err != nil {
		return err
	}
	return showDetails(r, details{Connection: c}, refusal)
}

func orgOf(r *ui.Request) string { return strings.TrimSpace(r.PostFormValue("org")) }

func test(r *ui.Request, c connections.Connection) error {
	result, err := r.Connections.Test(r.Context(), r.App.ID, c.Name, orgOf(r))
	if detail, _, isRefusal := ui.Refusal(err); isRefusal {
		result.Message = detail
	} else if err != nil {
		return err
	}
	// The test may have listed the tools again.
	if c, err = r.Connections.Get(r.Context(), r.App.ID, c.Name); err != nil {
		return err
	}
	return showDetails(r, details{Connection: c, tested: &result}, nil)
}

// replaceSecret checks the settings too, so that a secret for one API is not sent to another that a colleague has set meanwhile.
func replaceSecret(r *ui.Request, c connections.Connection) error {
	if err := r.Connections.SetSecret(r.Context(), r.App.ID, c.Name, orgOf(r), r.PostFormValue("secret"), r.Actor.Name, asSeen(r)); err != nil {
		return showRefused(r, c, err)
	}
	return r.Done("The secret is saved, and is used from the next call on.", pathOf(r, "view", c.Name))
}

func remove(r *ui.Request, c connections.Connection) error {
	if err := r.Connections.Delete(r.Context(), r.App.ID, c.Name, r.Actor.Name, asSeen(r)); err != nil {
		return showRefused(r, c, err)
	}
	return r.Done("The connection and its credentials are deleted.", r.Path("connections"))
}

func disconnect(r *ui.Request, c connections.Connection) error {
	owner := connections.Owner{App: r.App.ID, Org: r.PostFormValue("org"), Sub: r.PostFormValue("user")}
	if err := r.Connections.Revoke(r.Context(), owner, c.Name, r.Actor.Name); err != nil {
		return showDetails(r, details{Connection: c}, err)
	}
	return r.Done("Disconnected. No further call uses that credential.", pathOf(r, "view", c.Name))
}
