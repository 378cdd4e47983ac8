package dashboard_test

import (
	"html"
	"regexp"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

const (
	app      = dashboardtest.App
	password = dashboardtest.Password
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func start(t *testing.T) *dashboardtest.Dashboard {
	t.Parallel()
	return dashboardtest.New(t)
}

// find returns what the pattern's group matches in a page.
func find(t *testing.T, page *apitest.Response, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.Body)
	if match == nil {
		t.Fatalf("nothing matches %s in: %s", pattern, page.Body)
	}
	return html.UnescapeString(match[1])
}

func leadsTo(t *testing.T, response *apitest.Response, want string) {
	t.Helper()
	if got := response.Want(303).Header.Get("Location"); got != want {
		t.Fatalf("led to %q, want %q", got, want)
	}
}
