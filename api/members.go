package api

import (
	"context"
	"net/http"

	"github.com/sayso-dev/sayso/internal/accounts"
)

func (s *server) routeMembers() {
	keyRoute(s, get(appPath+"/members", "listMembers", "List an app's members and open invitations"), s.listMembers)
	keyRoute(s, operation(http.MethodPut, appPath+"/members/{name}", "changeMember", "Change a member's role and rights"), s.changeMember)
	keyRoute(s, operation(http.MethodDelete, appPath+"/members/{name}", "removeMember", "End a membership"), s.removeMember)
	invite := operation(http.MethodPost, appPath+"/invitations", "invite", "Make an invitation, and show its link once")
	invite.DefaultStatus = http.StatusCreated
	keyRoute(s, invite, s.invite)
	keyRoute(s, operation(http.MethodDelete, appPath+"/invitations/{id}", "revokeInvitation", "End an invitation"), s.revokeInvitation)
	keyRoute(s, get("/v1/people", "listPeople", "List everyone with an account"), s.listPeople)
	keyRoute(s, operation(http.MethodDelete, "/v1/people/{name}", "removePerson", "Delete an account and its memberships"), s.removePerson)
}

// operatorOf is the holder of the admin key.
func operatorOf(ctx context.Context) accounts.Actor {
	return accounts.Actor{Name: actorOf(ctx), Operator: true}
}

// asOperator runs do once the app is known to exist.
func (s *server) asOperator(ctx context.Context, app string, do func(accounts.Actor) error) error {
	if _, err := s.Apps.Get(ctx, app); err != nil {
		return err
	}
	return do(operatorOf(ctx))
}

type memberList struct {
	Members     []accounts.Member `json:"members"`
	Invitations []accounts.Link   `json:"invitations"`
}

func (s *server) listMembers(ctx context.Context, in *inApp) (*body[memberList], error) {
	out := &body[memberList]{}
	return out, s.asOperator(ctx, in.App, func(accounts.Actor) (err error) {
		if out.Body.Members, err = s.Accounts.Members(ctx, in.App); err == nil {
			out.Body.Invitations, err = s.Accounts.Invitations(ctx, in.App)
		}
		return err
	})
}

func (s *server) changeMember(ctx context.Context, in *struct {
	App  string `path:"app"`
	Name string `path:"name"`
	Body accounts.Membership
},
) (*struct{}, error) {
	return nil, s.asOperator(ctx, in.App, func(by accounts.Actor) error { return s.Accounts.ChangeMember(ctx, in.App, in.Name, in.Body, by) })
}

func (s *server) removeMember(ctx context.Context, in *struct {
	App  string `path:"app"`
	Name string `path:"name"`
},
) (*struct{}, error) {
	return nil, s.asOperator(ctx, in.App, func(by accounts.Actor) error { return s.Accounts.RemoveMember(ctx, in.App, in.Name, by) })
}

type newInvitation struct {
	accounts.Link
	URL string `json:"url" doc:"Works once. Whoever holds it can join."`
}

func (s *server) invite(ctx context.Context, in *struct {
	App  string `path:"app"`
	Body accounts.Membership
},
) (*body[newInvitation], error) {
	out := &body[newInvitation]{}
	return out, s.asOperator(ctx, in.App, func(by accounts.Actor) error {
		link, err := s.Accounts.Invite(ctx, in.App, in.Body, by)
		out.Body = newInvitation{link, link.URL(s.URL)}
		return err
	})
}

func (s *server) revokeInvitation(ctx context.Context, in *struct {
	App string `path:"app"`
	ID  string `path:"id"`
},
) (*struct{}, error) {
	return nil, s.asOperator(ctx, in.App, func(by accounts.Actor) error { return s.Accounts.Revoke(ctx, in.App, in.ID, by) })
}

type peopleList struct {
	People []accounts.Person `json:"people"`
}

func (s *server) listPeople(ctx context.Context, _ *struct{}) (*body[peopleList], error) {
	people, err := s.Accounts.People(ctx)
	return &body[peopleList]{peopleList{people}}, err
}

func (s *server) removePerson(ctx context.Context, in *struct {
	Name string `path:"name"`
},
) (*struct{}, error) {
	return nil, s.Accounts.RemovePerson(ctx, in.Name, operatorOf(ctx))
}
