package accounts_test

import (
	"errors"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	admin     = accounts.Actor{Name: "admin key", Operator: true}
	viewer    = accounts.Membership{Role: accounts.Viewer}
	reader    = accounts.Membership{Role: accounts.Viewer, ReadsConversations: true}
	developer = accounts.Membership{Role: accounts.Developer}
)

func login(name string) accounts.Login {
	return accounts.Login{Name: name, Password: "correct horse battery"}
}

type install struct {
	*apitest.Install
	t *testing.T
}

func start(t *testing.T) install {
	t.Parallel()
	return install{apitest.New(t), t}
}

func (in install) link(link accounts.Link, err error) accounts.Link {
	in.t.Helper()
	is(in.t, err, "")
	return link
}

func (in install) cookie(cookie string, err error) string {
	in.t.Helper()
	is(in.t, err, "")
	return cookie
}

func (in install) invite(membership accounts.Membership, by accounts.Actor) accounts.Link {
	in.t.Helper()
	return in.link(in.Accounts.Invite(in.t.Context(), "shop", membership, by))
}

func (in install) member(name string, membership accounts.Membership) (cookie string) {
	in.t.Helper()
	return in.cookie(in.Accounts.Redeem(in.t.Context(), in.invite(membership, admin).Token, login(name)))
}

// signsIn fails the test unless the cookie is that person's, or nobody's for "".
func (in install) signsIn(cookie, name string) accounts.Person {
	in.t.Helper()
	person, err := in.Accounts.Identify(in.t.Context(), cookie)
	if err != nil || person.Name != name {
		in.t.Fatalf("the cookie signs in %q (%v), want %q", person.Name, err, name)
	}
	return person
}

func codeOf(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

// is fails the test unless err is a fault with this code, or nil for "".
func is(t *testing.T, err error, code string) {
	t.Helper()
	if got := codeOf(err); got != code {
		t.Fatalf("error %q, want %q", got, code)
	}
}

func errOf[T any](_ T, err error) error { return err }
