//go:build unix

package main

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestTheFirstStartAndRecoverPrintLinks(t *testing.T) {
	key := strings.Repeat("k", 32)
	term := newTerminal(t, "DATABASE_URL="+pgtest.URL(t), "SAYSO_ADMIN_KEY="+key, "SAYSO_SECRET_KEY="+key)
	term.run(false, "serve --public-url https://example.com/sayso", "no path")
	link, _ := term.start("serve", "Set up")
	server, _, _ := strings.Cut(link, "/link#")
	redeem := func(link string) {
		t.Helper()
		response, err := http.PostForm(server+"/link/redeem", url.Values{"token": {link}, "name": {"ada"}, "password": {"correct horse battery"}})
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", link, response.Status)
		}
	}
	term.run(false, "recover ada", "Nobody has this name")
	redeem(link)
	redeem(term.run(true, "recover ada --public-url https://Sayso.example/", "https://sayso.example/link#"))
	term.run(false, "recover ada --secret-key x"+key, "not the one")
}
