package accounts_test

import (
	"slices"
	"testing"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/audit"
)

func TestNobodyGivesARightThatTheyLack(t *testing.T) {
	in, ctx := start(t), t.Context()
	ada := in.signsIn(in.member("ada", developer), "ada").In("shop")
	in.member("grace", reader)
	reading := accounts.Membership{Role: accounts.Developer, ReadsConversations: true}
	is(t, errOf(in.Accounts.Invite(ctx, "shop", reader, ada)), "right_not_held")
	is(t, in.Accounts.ChangeMember(ctx, "shop", "ada", reading, ada), "right_not_held")
	is(t, in.Accounts.ChangeMember(ctx, "shop", "ada", accounts.Membership{Role: "operator"}, ada), "role_invalid")
	is(t, in.Accounts.ChangeMember(ctx, "shop", "nobody", viewer, ada), "member_not_found")
	is(t, in.Accounts.ChangeMember(ctx, "shop", "grace", reading, ada), "")
}

func TestWhoeverLosesTheirPlaceCannotComeBackByTheirOwnInvitation(t *testing.T) {
	in, ctx := start(t), t.Context()
	for name, lose := range map[string]func(string) error{
		"demoted": func(name string) error { return in.Accounts.ChangeMember(ctx, "shop", name, viewer, admin) },
		"removed": func(name string) error { return in.Accounts.RemoveMember(ctx, "shop", name, admin) },
		"deleted": func(name string) error { return in.Accounts.RemovePerson(ctx, name, admin) },
	} {
		cookie := in.member(name, developer)
		link := in.invite(developer, in.signsIn(cookie, name).In("shop"))
		is(t, lose(name), "")
		is(t, errOf(in.Accounts.Inspect(ctx, link.Token)), "link_invalid")
		if name != "demoted" {
			in.signsIn(cookie, "")
		} else if in.signsIn(cookie, name).In("shop").Can(accounts.Steer) {
			t.Error("a viewer can steer")
		}
	}
}

func TestAnotherAppCannotRevokeAnInvitation(t *testing.T) {
	in := start(t)
	link := in.invite(viewer, admin)
	is(t, in.Accounts.Revoke(t.Context(), "crm", link.ID.String(), admin), "invitation_not_found")
	is(t, in.Accounts.Revoke(t.Context(), "shop", "no id", admin), "invitation_not_found")
	in.link(in.Accounts.Inspect(t.Context(), link.Token))
}

func TestMembershipChangesAreAudited(t *testing.T) {
	in, ctx := start(t), t.Context()
	ada := in.signsIn(in.member("ada", developer), "ada").In("shop")
	is(t, in.Accounts.Revoke(ctx, "shop", in.invite(viewer, ada).ID.String(), ada), "")
	is(t, in.Accounts.ChangeMember(ctx, "shop", "ada", reader, admin), "")
	is(t, in.Accounts.RemovePerson(ctx, "ada", ada), "removing_oneself")
	is(t, in.Accounts.RemovePerson(ctx, "ada", admin), "")
	var got []string
	for _, event := range in.Audit(audit.App)[1:] {
		got = append(got, event.Actor+": "+event.Status)
	}
	want := []string{"admin key: member_invited", "ada: member_joined", "ada: member_invited", "ada: invitation_revoked", "admin key: member_changed", "admin key: member_removed"}
	if !slices.Equal(got, want) {
		t.Errorf("the audit is %q", got)
	}
}

func TestAPersonIsKnownByTheirIDAndNotTheirName(t *testing.T) {
	in, ctx := start(t), t.Context()
	cookie := in.member("ada", developer)
	ada := in.signsIn(cookie, "ada")
	invitation, recovery := in.invite(viewer, ada.In("shop")), in.link(in.Accounts.RecoveryLink(ctx, "ada"))
	is(t, errOf(in.DB.Pool.Exec(ctx, "UPDATE people SET name = 'countess' WHERE name = 'ada'")), "")
	namesake := in.signsIn(in.member("ada", viewer), "ada")

	if renamed := in.signsIn(cookie, "countess"); renamed.ID != ada.ID || renamed.In("shop").Membership != developer {
		t.Errorf("under a new name, the person is %+v", renamed)
	}
	if namesake.ID == ada.ID || namesake.In("shop").Membership != viewer {
		t.Errorf("whoever took the old name is %+v", namesake)
	}
	is(t, in.Accounts.RemovePerson(ctx, "ada", ada.In("")), "")
	in.link(in.Accounts.Inspect(ctx, invitation.Token))
	in.signsIn(in.cookie(in.Accounts.Redeem(ctx, recovery.Token, login(""))), "countess")

	is(t, in.Accounts.RemoveMember(ctx, "shop", "countess", admin), "")
	is(t, errOf(in.Accounts.Inspect(ctx, invitation.Token)), "link_invalid")
}
