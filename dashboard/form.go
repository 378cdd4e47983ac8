package dashboard

import (
	_ "embed"
	"math"
	"strconv"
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
	return r.FormPage(ui.Page{Title: title, Assets: []ui.Asset{style}}, refusal, content)
}

// field reads a posted field without the spaces that pasting leaves around it, or the carriage returns that browsers add.
func field(r *ui.Request, name string) string {
	return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
}

// notWhole stands for a field that holds no whole number. Every setting refuses it.
const notWhole = -1

// wholeNumber reads a number in any form that a browser's number field takes, such as 1e6.
func wholeNumber(r *ui.Request, name string) int64 {
	if number, err := strconv.ParseInt(field(r, name), 10, 64); err == nil {
		return number
	}
	number, err := strconv.ParseFloat(field(r, name), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) >= math.MaxInt64 {
		return notWhole
	}
	return int64(number)
}

// numberText is the value of a number field. It is what was typed, if that could not be read.
func numberText(r *ui.Request, name string, number int64) string {
	if number == notWhole {
		return field(r, name)
	}
	return strconv.FormatInt(number, 10)
}

// newKey reads the field of a provider's key. It returns nil if the stored key is to be kept.
func newKey(r *ui.Request, name string) *string {
	if key := field(r, name); key != "" || r.PostForm.Has("forget-"+name) {
		return &key
	}
	return nil
}

func loginOf(r *ui.Request) accounts.Login {
	return accounts.Login{Name: r.PostFormValue("name"), Password: r.PostFormValue("password")}
}

// listOf reads a list that is separated by lines, spaces or commas.
func listOf(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
