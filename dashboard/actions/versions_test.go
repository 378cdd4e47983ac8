package actions_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

const versionsPage = registryPage + "/versions"

var stricter = strings.NewReplacer("add_note, risk: medium", "add_note, risk: high", "wipe_drafts", "wipe_all", "amount: {type: number}", "amount: {type: integer}").Replace(apitest.Manifest)

func TestVersionsShowWhatChanged(t *testing.T) {
	d, person := start(t, accounts.Product)
	d.Publish(stricter)
	person.Get(versionsPage).Want(200, "1 added, 2 changed, 1 removed", "wipe_all, add_note, refund_order, wipe_drafts", "publish key", "In force").Lacks("Roll back")
	person.Get(versionsPage+"/2").Want(200, "<del>medium</del>", "<ins>high</ins>", "&#34;integer&#34;</ins>", "removed").Lacks("find_orders")
	person.Get(versionsPage+"/1?whole").Want(200, "wipe_drafts", "You help the staff").Lacks("wipe_all")
	for _, missing := range []string{"/0", "/3", "/x"} {
		person.Get(versionsPage + missing).Want(http.StatusNotFound)
	}
	person.Post(versionsPage+"/1/rollback", "replaces", "2").Want(http.StatusForbidden)
}

func TestARollbackShowsWhatItLoosensFirst(t *testing.T) {
	d, person := start(t, accounts.Developer)
	d.Publish(stricter)
	d.Override("expedite", `{"enabled":false}`)
	const rollback = versionsPage + "/1/rollback"
	page := person.Get(rollback).Want(200, "risk goes from high to medium", `name="replaces" value="2"`)
	part(t, page, "bring back", "</ul>").Want(200, "wipe_drafts")

	d.Publish(strings.Replace(stricter, "find_orders, risk: low", "find_orders, risk: high", 1))
	person.Post(rollback, "replaces", "2").Want(http.StatusConflict, "version 3 is in force now", "risk goes from high to low", `name="replaces" value="3"`)
	person.Submit(rollback, "replaces", "3").Want(200, "Version 4 is in force", "Rollback to version 1", "Looser")

	page = person.Get(registryPage)
	row(t, page, "add_note").Want(200, "Runs at once")
	row(t, page, "expedite").Want(200, "Hidden", "Overridden")
	person.Get(rollback).Want(200, "nothing to roll back")
}
