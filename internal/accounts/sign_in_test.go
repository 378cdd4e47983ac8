package accounts_test

import (
	"encoding/hex"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestGuessesAreLimitedAcrossNodesWhetherOrNotTheNameExists(t *testing.T) {
	in, ctx := start(t), t.Context()
	in.member("ada", viewer)
	in.member("grace", viewer)
	nodes := []*accounts.Service{in.Accounts, in.AddNode(in.DatabaseURL).Accounts}
	for _, name := range []string{"ada", "nobody"} {
		codes, counts := make(chan string), map[string]int{}
		for i := range 14 {
			go func() {
				codes <- codeOf(errOf(nodes[i%2].SignIn(ctx, accounts.Login{Name: name, Password: "a guess"})))
			}()
		}
		for range 14 {
			counts[<-codes]++
		}
		if !maps.Equal(counts, map[string]int{"login_wrong": 10, "sign_in_throttled": 4}) {
			t.Errorf("%s: %v", name, counts)
		}
	}
	is(t, errOf(in.Accounts.SignIn(ctx, login("ADA"))), "sign_in_throttled")
	in.cookie(in.Accounts.SignIn(ctx, login("grace")))
	in.Advance(15 * time.Minute)
	in.cookie(in.Accounts.SignIn(ctx, login("ada")))
}

func TestACookieExpires(t *testing.T) {
	in := start(t)
	cookie := in.member("ada", viewer)
	in.Advance(accounts.SignInLifetime - time.Hour)
	in.signsIn(cookie, "ada")
	in.Advance(time.Hour)
	in.signsIn(cookie, "")
}

func TestANewPasswordEndsEveryOtherWayIn(t *testing.T) {
	in, ctx := start(t), t.Context()
	old, recovery := in.member("ada", viewer), in.link(in.Accounts.RecoveryLink(ctx, "ada"))
	is(t, errOf(in.Accounts.ChangePassword(ctx, accounts.Login{Name: "ada", Password: "a guess"}, "long enough to pass")), "password_wrong")
	is(t, errOf(in.Accounts.ChangePassword(ctx, login("ada"), "short")), "password_invalid")
	in.signsIn(old, "ada")

	in.signsIn(in.cookie(in.Accounts.ChangePassword(ctx, login("ada"), "caf\u00e9 with two sugars")), "ada")
	in.signsIn(old, "")
	is(t, errOf(in.Accounts.Inspect(ctx, recovery.Token)), "link_invalid")
	is(t, errOf(in.Accounts.SignIn(ctx, login("ada"))), "login_wrong")
	in.cookie(in.Accounts.SignIn(ctx, accounts.Login{Name: "ada", Password: "cafe\u0301 with two sugars"}))
}

func TestTheDatabaseHoldsNoSecret(t *testing.T) {
	in, ctx := start(t), t.Context()
	cookie, link := in.member("ada", viewer), in.invite(viewer, admin)
	is(t, errOf(in.Accounts.SignIn(ctx, accounts.Login{Name: "typed-a-password-here"})), "login_wrong")
	var dump string
	is(t, in.DB.Pool.QueryRow(ctx, `SELECT concat(array(SELECT t FROM people t), array(SELECT t FROM sign_ins t),
		array(SELECT t FROM links t), array(SELECT t FROM attempts t), array(SELECT t FROM audit t))`).Scan(&dump), "")
	if !strings.Contains(dump, "$argon2id$") {
		t.Errorf("no argon2id hash in %s", dump)
	}
	for _, secret := range []string{cookie, link.Token, login("").Password, "typed-a-password-here"} {
		if strings.Contains(dump, secret) || strings.Contains(dump, hex.EncodeToString([]byte(secret))) {
			t.Errorf("%q is stored", secret)
		}
	}
}
