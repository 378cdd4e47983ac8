package accounts

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// Member is a person in one app.
type Member struct {
	Name string `json:"name"`
	Membership
}

// Members lists an app's members by name. Operators need no membership, and are not among them.
func (s *Service) Members(ctx context.Context, app string) ([]Member, error) {
	rows, err := s.db.MemberListOfApp(ctx, app)
	members := make([]Member, len(rows))
	for i, row := range rows {
		members[i] = memberOf(row)
	}
	return members, err
}

// ChangeMember gives a member another membership. Their open invitations end, since they might give more than they now may.
func (s *Service) ChangeMember(ctx context.Context, app, name string, next Membership, by Actor) error {
	return s.change(ctx, func(q *store.Queries) error {
		row, err := findMember(ctx, q, app, name)
		if err != nil {
			return err
		}
		current := memberOf(row).Membership
		if err := by.mayGive(current, next); err != nil || next == current {
			return err
		}
		if err := q.LinkDeleteOfMember(ctx, store.LinkDeleteOfMemberParams{AppID: app, Person: row.Person}); err != nil {
			return err
		}
		return s.putMember(ctx, q, app, Member{row.Person, next}, "member_changed", by.Name)
	})
}

// RemoveMember ends a membership at once. Someone who is left with no app is signed out too.
func (s *Service) RemoveMember(ctx context.Context, app, name string, by Actor) error {
	return s.change(ctx, func(q *store.Queries) error {
		row, err := findMember(ctx, q, app, name)
		if err != nil {
			return err
		}
		return errors.Join(s.leave(ctx, q, row, by.Name), q.SignInDeleteOfOutsider(ctx, row.Person))
	})
}

// mayGive keeps a developer from giving anyone, themselves included, a right that they lack.
func (a Actor) mayGive(current, next Membership) error {
	switch {
	case !slices.Contains(Roles, next.Role):
		return fault.New(fault.Invalid, "role_invalid", "A role is viewer, product or developer.")
	case next.ReadsConversations && !current.ReadsConversations && !a.Can(ReadConversations):
		return fault.New(fault.Forbidden, "right_not_held", "Only someone who may read conversations can give that right. Ask an operator.")
	}
	return nil
}

func (s *Service) putMember(ctx context.Context, q *store.Queries, app string, member Member, status, by string) error {
	return errors.Join(
		q.MemberPut(ctx, store.MemberPutParams{AppID: app, Person: member.Name, Role: string(member.Role), ReadsConversations: member.ReadsConversations}),
		s.record(ctx, q, app, status, by, member),
	)
}

func (s *Service) leave(ctx context.Context, q *store.Queries, row store.Member, by string) error {
	return errors.Join(
		q.MemberDelete(ctx, store.MemberDeleteParams{AppID: row.AppID, Person: row.Person}),
		q.LinkDeleteOfMember(ctx, store.LinkDeleteOfMemberParams{AppID: row.AppID, Person: row.Person}),
		s.record(ctx, q, row.AppID, "member_removed", by, memberOf(row)),
	)
}

func (s *Service) record(ctx context.Context, q *store.Queries, app, status, by string, change any) error {
	return audit.Record(ctx, app, audit.Event{At: s.now(), Type: audit.App, Actor: by, Status: status, Detail: audit.Detail{Change: store.Document(change)}})(q)
}

var errNoMember = fault.New(fault.NotFound, "member_not_found", "This app has no member of that name. People join by invitation.")

func findMember(ctx context.Context, q *store.Queries, app, name string) (store.Member, error) {
	row, err := q.MemberGet(ctx, store.MemberGetParams{AppID: app, Person: store.Text(Login{Name: name}.name())})
	if errors.Is(err, pgx.ErrNoRows) {
		err = errNoMember
	}
	return row, err
}

func memberOf(row store.Member) Member {
	return Member{row.Person, Membership{Role(row.Role), row.ReadsConversations}}
}
