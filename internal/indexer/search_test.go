package indexer_test

import (
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/store"
)

func TestConversationsAreFoundByTheirWords(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	in := d.Install
	in.Publish(manifest)
	ada := chatIn(in, "acme", "ada")
	in.Model.Script(modeltest.Use("add_note", `{"text":"argument"}`), modeltest.Say("It left Lisbon."))
	ada.Say("Where is parcel A-17?\x00")
	chatIn(in, "zeta", "bob").Say("parcel: Größe, l'été, ¿dónde?, perché, coördinatie, devolução, 我要退款, 注文をキャンセル, 환불을 원해요")
	check(t, in.Indexer.Run(t.Context()))
	wantFound(t, in, "parcel", "", "")

	index(t, in)
	for _, c := range []struct{ words, filters, want string }{
		{"PARCEL", "", "zeta/bob acme/ada"},
		{"parcel", "limit=1", "zeta/bob acme/ada"},
		{"lisbon a-17", "", "acme/ada"},
		{"parcel", "org=zeta", "zeta/bob"},
		{"parcel", "user=ada", "acme/ada"},
		{"parcel", "action=add_note&outcome=succeeded", "acme/ada"},
		{"parcel", "rating=down", ""},
		{"lisbon größe", "", ""},
		{"parc", "", ""},
		{"GRÖSSE été dónde perché coördinatie devolução", "", "zeta/bob"},
		{"ete donde perche coordinatie devolucao", "", "zeta/bob"},
		{"LÍSBON", "", "acme/ada"},
		{"ギャンセル", "", ""},
		{"退款 キャンセル 환불", "", "zeta/bob"},
		{"款退", "", ""},
	} {
		wantFound(t, in, c.words, c.filters, c.want)
	}
	in.Admin("GET", apitest.App+"/conversations?q=%3F", nil).Want(422, "search_invalid")
	in.Admin("GET", apitest.App+"/audit?type=read", nil).Want(200, "conversations_searched").Lacks("lisbon")
	reader := d.Reader()
	reader.Get("/apps/shop/conversations?q=lisbon").Want(200, "acme", "?step=3#step-3").Lacks("zeta")
	reader.Get("/apps/shop/conversations?q=%3F").Want(422, "Search for 1 to 24 words", `value="?"`).Lacks("Nothing matches")

	// A thread that is longer than a turn reads is indexed, and checked, from its start.
	ada.Say("And the invoice?")
	_, err := in.DB.Pool.Exec(t.Context(), `WITH long AS (UPDATE threads SET turn_start = 999, length = 1000 WHERE sub = 'ada' RETURNING id)
		INSERT INTO messages SELECT id, 999, 'last', '{"role":"user","text":"farewell"}', now() FROM long`)
	check(t, err)
	index(t, in)
	wantFound(t, in, "lisbon invoice farewell", "", "acme/ada")
	if left := count(t, in, "threads WHERE unindexed"); left != 0 {
		t.Errorf("%d threads would be indexed again", left)
	}

	_, err = in.DB.RetentionThreads(t.Context(), store.RetentionThreadsParams{AppID: "shop", Before: in.Now().Add(time.Hour), Most: 10})
	if check(t, err); count(t, in, "thread_terms") != 0 {
		t.Error("the index outlived its threads")
	}
}

func TestASensitiveValueCannotBeFoundHoweverLateItIsLearnt(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(manifest)
	ada := chatIn(in, "acme", "ada")
	in.Model.Script(modeltest.Say("No. [unmet: change hazel]"))
	ada.Say("my words are hazel and walnut")
	index(t, in)
	wantFound(t, in, "hazel walnut", "", "acme/ada")

	// One becomes sensitive in its own thread, and the other through a memory from another.
	in.Model.Script(modeltest.Use("set_pin", `{"pin":"hazel"}`))
	ada.Say("set the first")
	in.Model.Script(modeltest.Use("sayso_memory_add", `{"text":"walnut"}`))
	chatIn(in, "acme", "ada").Say("remember walnut")
	for range 2 {
		for _, word := range []string{"hazel", "walnut"} {
			wantFound(t, in, word, "", "")
		}
		wantFound(t, in, "my words", "", "acme/ada")
		in.Admin("GET", apitest.App+"/unmet", nil).Want(200, "change [masked]")
		index(t, in)
	}
	if count(t, in, "thread_terms WHERE term = audit_term('shop', 'hazel')") != 0 {
		t.Error("the index still has the value")
	}
}
