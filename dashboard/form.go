package dashboard

import (
	_ "embed"
	"strings"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
)

var (
	//go:embed pages.css
	pagesCSS []byte
	style    = ui.NewAsset("pages.css", pagesCSS)
)

// show renders a page. If refusal is not nil, the page shows the reason and keeps what was typed.
func show(r *ui.Request, title string, refusal error, content func(problem string) templ.Component) error {
	problem, status, ok := ui.Refusal(refusal)
	if refusal != nil && !ok {
		return refusal
	}
	return r.Page(ui.Page{Title: title, Status: status, Assets: []ui.Asset{style}}, content(problem))
}

// field reads a posted field without the spaces that pasting leaves around it.
func field(r *ui.Request, name string) string { return strings.TrimSpace(r.PostFormValue(name)) }

func loginOf(r *ui.Request) accounts.Login {
	return accounts.Login{Name: r.PostFormValue("name"), Password: r.PostFormValue("password")}
}

// listOf reads a list that is separated by lines, spaces or commas.
func listOf(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
