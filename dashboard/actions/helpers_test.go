package actions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	registryPage = dashboardtest.App + "registry"
	tryPage      = dashboardtest.App + "try"

	hostile = `"><img src=x onerror=alert(1)>`
	escaped = `&lt;img src=x onerror=alert(1)&gt;`
	markup  = `<img src=x`
)

func start(t *testing.T, role accounts.Role) (*dashboardtest.Dashboard, *dashboardtest.Client) {
	t.Helper()
	t.Parallel()
	d := dashboardtest.New(t)
	return d, d.As(role)
}

// change is the form of one control, on a page that shows the revision.
func change(revision int, action, setting, value string, more ...string) []string {
	return append([]string{"revision", fmt.Sprint(revision), "action", action, "setting", setting, "value", value}, more...)
}

// between returns the text that follows the first from, up to the next to.
func between(t *testing.T, text, from, to string) string {
	t.Helper()
	_, rest, found := strings.Cut(text, from)
	if !found {
		t.Fatalf("%q is missing from:\n%s", from, text)
	}
	inner, _, _ := strings.Cut(rest, to)
	return inner
}

// part narrows a page to what lies between two texts.
func part(t *testing.T, page *apitest.Response, from, to string) *apitest.Response {
	t.Helper()
	narrowed := *page
	narrowed.Body = between(t, page.Body, from, to)
	return &narrowed
}

func row(t *testing.T, page *apitest.Response, action string) *apitest.Response {
	t.Helper()
	return part(t, page, "<code>"+action+"</code></a>", "</tr>")
}

// manyActions is a manifest of low actions, each with a permission of its own.
func manyActions(n int) string {
	var manifest strings.Builder
	manifest.WriteString("actions:\n")
	for i := range n {
		fmt.Fprintf(&manifest, "  - {name: action_%03d, risk: low, permissions: [p%03[1]d]}\n", i)
	}
	return manifest.String()
}
