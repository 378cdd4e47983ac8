package dashboard

import (
	"github.com/a-h/templ"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
)

var roleWords = map[accounts.Role]struct{ label, can string }{
	accounts.Viewer:    {"Viewer", "read the dashboard"},
	accounts.Product:   {"Product", "change what the assistant may do, and pause it"},
	accounts.Developer: {"Developer", "change what the assistant may do, and manage keys, settings and members"},
}

func showMembers(r *ui.Request) error { return membersPage(r, "", nil) }

func membersPage(r *ui.Request, newLink string, refusal error) error {
	members, err := r.Accounts.Members(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	invitations, err := r.Accounts.Invitations(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	return show(r, "Members · Settings", refusal, func(problem string) templ.Component {
		return settingsFrame(r, "/members", membersPanels(r, members, invitations, newLink, problem))
	})
}

func invite(r *ui.Request) error {
	// The form carries the invitation's id, so that sending it again makes no second one.
	id, _ := uuid.Parse(field(r, "id"))
	link, err := r.Accounts.InviteOnce(r.Context(), r.App.ID, id, membershipOf(r), r.Actor)
	if err != nil {
		return membersPage(r, "", err)
	}
	return membersPage(r, link.URL(r.BaseURL()), nil)
}

func revokeInvitation(r *ui.Request) error {
	if err := r.Accounts.Revoke(r.Context(), r.App.ID, field(r, "id"), r.Actor); err != nil {
		return membersPage(r, "", err)
	}
	return r.Done("The invitation no longer works.", r.Path("settings/members"))
}

func changeMember(r *ui.Request) error {
	seen := accounts.Membership{Role: accounts.Role(field(r, "seenRole")), ReadsConversations: field(r, "seenReads") == "true"}
	if err := r.Accounts.ChangeMemberFrom(r.Context(), r.App.ID, field(r, "name"), seen, membershipOf(r), r.Actor); err != nil {
		return membersPage(r, "", err)
	}
	return r.Done("Saved. It applies at once.", r.Path("settings/members"))
}

func removeMember(r *ui.Request) error {
	if err := r.Accounts.RemoveMember(r.Context(), r.App.ID, field(r, "name"), r.Actor); err != nil {
		return membersPage(r, "", err)
	}
	if field(r, "name") == r.Person.Name {
		return r.Done("You have left "+r.App.ID+".", "/")
	}
	return r.Done("The member is removed.", r.Path("settings/members"))
}

func membershipOf(r *ui.Request) accounts.Membership {
	return accounts.Membership{Role: accounts.Role(field(r, "role")), ReadsConversations: r.PostForm.Has("readsConversations")}
}
