package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
)

func TestAnAbandonedCardExpiresWithNobodyThere(t *testing.T) {
	in, chat, _ := startWithCard(t, refund, note)
	before := chat.Do("GET", "/threads", nil).Want(http.StatusOK, `"waiting":true`).Body
	in.Advance(9 * time.Minute)
	in.RunJobs()
	lines(t, "audit before its time", in.CallLog(), "refund_order waiting")
	chat.Do("GET", "/inbox", nil).Want(http.StatusOK, "Refund 42.1 on order A-17")

	in.Advance(2 * time.Minute)
	in.Override("expedite", `{"enabled":false}`)
	in.RunJobs()
	lines(t, "audit", in.CallLog(), "refund_order waiting", "refund_order expired", "add_note withdrawn")
	chat.Do("GET", "/inbox", nil).Want(http.StatusOK, `"waiting":[]`)
	same(t, "the list, in which the thread has not moved", chat.Do("GET", "/threads", nil).Body, strings.Replace(before, `"waiting":true,`, "", 1))
	in.Admin("GET", apitest.App+"/usage", nil).Want(http.StatusOK, `"cards":1`, `"approvals":0`)
}

func TestEveryKindOfThreadHasItsCardsExpired(t *testing.T) {
	in, ada := start(t)
	bob := in.Chat("bob")
	for _, chat := range []*apitest.Chat{ada, bob} {
		chat.User.Org, chat.User.SharedThreads, chat.Thread = "acme", []string{"team"}, "team"
		in.Model.Script(propose(refund))
		chat.Say("refund").MustCard()
	}
	in.Model.Script(propose(refund))
	in.Admin("POST", apitest.App+"/trials", `{"user":{"sub":"ada","permissions":["orders.refund"]},"text":"refund"}`).Want(http.StatusOK, `"card"`)

	in.Advance(11 * time.Minute)
	in.RunJobs()
	var open, all int
	if err := in.DB.Pool.QueryRow(t.Context(), "SELECT count(*) FILTER (WHERE open), count(*) FROM cards").Scan(&open, &all); err != nil {
		t.Fatal(err)
	}
	same(t, "open cards, and all", []int{open, all}, []int{0, 3})
	events := in.Audit(audit.Call)
	same(t, "whose cards expired", []string{events[2].Actor, events[3].Actor}, []string{"ada", "bob"})
}
