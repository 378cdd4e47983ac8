package accounts_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestSetUpMakesOneOperatorAndEndsTheOtherLinks(t *testing.T) {
	in, ctx := start(t), t.Context()
	expired := in.link(in.Accounts.SetUpLink(ctx))
	in.Advance(30 * time.Minute)
	is(t, errOf(in.Accounts.Redeem(ctx, expired.Token, login("ada"))), "link_invalid")
	demo := in.cookie(in.Accounts.EnterDemo(ctx, in.link(in.Accounts.DemoLink(ctx)).Token))
	if needed, _ := in.Accounts.NeedsSetUp(ctx); !needed {
		t.Error("the demo counts as an operator")
	}

	link, other := in.link(in.Accounts.SetUpLink(ctx)), in.link(in.Accounts.SetUpLink(ctx))
	in.link(in.Accounts.Inspect(ctx, link.Token))
	for name, code := range map[string]string{"admin key": "name_invalid", "": "name_invalid", "\u0430da": "name_invalid", "demo": "name_taken"} {
		is(t, errOf(in.Accounts.Redeem(ctx, link.Token, login(name))), code)
	}
	if !in.signsIn(in.cookie(in.Accounts.Redeem(ctx, link.Token, login("Ada "))), "ada").In("shop").Can(accounts.Manage) {
		t.Error("the operator cannot manage the shop")
	}
	is(t, errOf(in.Accounts.Inspect(ctx, link.Token)), "link_invalid")
	is(t, errOf(in.Accounts.Inspect(ctx, other.Token)), "link_invalid")
	in.signsIn(demo, "")
	if needed, _ := in.Accounts.NeedsSetUp(ctx); needed {
		t.Error("the install still needs setting up")
	}
}

func TestALinkOpenedByManyAtOnceWorksOnce(t *testing.T) {
	in := start(t)
	link, codes, counts := in.invite(viewer, admin), make(chan string), map[string]int{}
	for i := range 4 {
		go func() {
			codes <- codeOf(errOf(in.Accounts.Redeem(t.Context(), link.Token, login(fmt.Sprint("racer", i)))))
		}()
	}
	for range 4 {
		counts[<-codes]++
	}
	if !maps.Equal(counts, map[string]int{"": 1, "link_invalid": 3}) {
		t.Error(counts)
	}
}

func TestAnInvitationOpensNoAccountThatExists(t *testing.T) {
	in, ctx := start(t), t.Context()
	cookie, link := in.member("ada", reader), in.invite(developer, admin)
	is(t, errOf(in.Accounts.Redeem(ctx, link.Token, accounts.Login{Name: "ADA", Password: "the inviter's choice"})), "name_taken")
	is(t, errOf(in.Accounts.EnterDemo(ctx, link.Token)), "link_invalid")
	in.cookie(in.Accounts.SignIn(ctx, login("ada")))
	if got := in.signsIn(cookie, "ada").In("shop").Membership; got != reader {
		t.Errorf("ada is now %v", got)
	}
}

func TestRecoveryLetsALockedOutPersonIn(t *testing.T) {
	in, ctx := start(t), t.Context()
	old := in.member("ada", viewer)
	for range 10 {
		is(t, errOf(in.Accounts.SignIn(ctx, accounts.Login{Name: "ada"})), "login_wrong")
	}
	is(t, errOf(in.Accounts.RecoveryLink(ctx, "nobody")), "person_not_found")
	link := in.link(in.Accounts.RecoveryLink(ctx, "Ada"))
	in.signsIn(in.cookie(in.Accounts.Redeem(ctx, link.Token, accounts.Login{Name: "someone-else", Password: "a new long password"})), "ada")
	in.signsIn(old, "")
	in.cookie(in.Accounts.SignIn(ctx, accounts.Login{Name: "ada", Password: "a new long password"}))
}

func TestTheDemosLinkEndsWithTheDemo(t *testing.T) {
	in, ctx := start(t), t.Context()
	link := in.link(in.Accounts.DemoLink(ctx))
	in.cookie(in.Accounts.EnterDemo(ctx, link.Token))
	cookie := in.cookie(in.Accounts.EnterDemo(ctx, link.Token))
	in.signsIn(cookie, "demo")
	is(t, errOf(in.Accounts.SignIn(ctx, accounts.Login{Name: "demo"})), "login_wrong")
	is(t, errOf(in.Accounts.Redeem(ctx, link.Token, login("ada"))), "link_invalid")

	is(t, in.Accounts.EndDemo(ctx), "")
	in.signsIn(cookie, "")
	is(t, errOf(in.Accounts.EnterDemo(ctx, link.Token)), "link_invalid")
}
