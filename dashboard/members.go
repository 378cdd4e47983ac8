package dashboard

import (
	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
)

var roleWords = map[accounts.Role]struct{ label, can string }{
	accounts.Viewer:    {"Viewer", "read the dashboard"},
	accounts.Product:   {"Product", "change what the assistant may do, and pause it"},
	accounts.Developer: {"Developer", "change what the assistant may do, and manage keys, settings and members"},
}

func showMembers(r *ui.Request) error { return membersPage(r, "") }

func membersPage(r *ui.Request, newLink string) error {
	members, err := r.Accounts.Members(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	invitations, err := r.Accounts.Invitations(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	page := ui.Page{Title: "Members · Settings", Assets: []ui.Asset{style}}
	return r.Page(page, settingsFrame(r, "/members", membersPanels(r, members, invitations, newLink)))
}

func invite(r *ui.Request) error {
	link, err := r.Accounts.Invite(r.Context(), r.App.ID, membershipOf(r), r.Actor)
	if err != nil {
		return err
	}
	return membersPage(r, link.URL(r.BaseURL()))
}

func revokeInvitation(r *ui.Request) error {
	if err := r.Accounts.Revoke(r.Context(), r.App.ID, field(r, "id"), r.Actor); err != nil {
		return err
	}
	return r.Done("The invitation no longer works.", r.Path("settings/members"))
}

func changeMember(r *ui.Request) error {
	if err := r.Accounts.ChangeMember(r.Context(), r.App.ID, field(r, "name"), membershipOf(r), r.Actor); err != nil {
		return err
	}
	return r.Done("Saved. It applies at once.", r.Path("settings/members"))
}

func removeMember(r *ui.Request) error {
	if err := r.Accounts.RemoveMember(r.Context(), r.App.ID, field(r, "name"), r.Actor); err != nil {
		return err
	}
	if field(r, "name") == r.Person.Name {
		return r.Done("You have left "+r.App.ID+".", "/")
	}
	return r.Done("The member is removed.", r.Path("settings/members"))
}

func membershipOf(r *ui.Request) accounts.Membership {
	return accounts.Membership{Role: accounts.Role(field(r, "role")), ReadsConversations: r.PostForm.Has("readsConversations")}
}
