package accounts

import (
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/store"
)

// DemoName is the operator that the demo's link signs in. It has no password, and nobody can take its name.
const DemoName = "demo"

// NeedsSetUp reports whether the install has no operator yet.
func (s *Service) NeedsSetUp(ctx context.Context) (bool, error) {
	exists, err := s.db.PersonOperatorExists(ctx)
	return !exists, err
}

// SetUpLink makes a link for a new operator. It is for whoever controls the server.
func (s *Service) SetUpLink(ctx context.Context) (Link, error) {
	return s.makeLink(ctx, s.db.Queries, Link{Purpose: SetUp})
}

// RecoveryLink makes a link that sets a person's password. It is for whoever controls the server.
func (s *Service) RecoveryLink(ctx context.Context, name string) (link Link, err error) {
	err = s.change(ctx, func(q *store.Queries) error {
		person, err := findPerson(ctx, q, name)
		if err == nil {
			link, err = s.makeLink(ctx, q, Link{Purpose: Recovery, Person: person.Name})
		}
		return err
	})
	return link, err
}

// addOperator ends the other set-up links, of which each start and each node printed one, and the demo's way in.
func (s *Service) addOperator(ctx context.Context, q *store.Queries, name, hash string) error {
	if err := s.addPerson(ctx, q, name, hash, true); err != nil {
		return err
	}
	return errors.Join(
		q.LinkDeleteOfPurpose(ctx, store.LinkDeleteOfPurposeParams{Purpose: string(SetUp)}),
		s.deletePerson(ctx, q, DemoName, name),
	)
}

// DemoLink makes the link that signs in to the demo, and ends that of an earlier demo.
// Unlike the others it works more than once, so that the demo opens in a second browser.
func (s *Service) DemoLink(ctx context.Context) (link Link, err error) {
	err = s.change(ctx, func(q *store.Queries) error {
		if _, err := q.PersonInsert(ctx, store.PersonInsertParams{Name: DemoName, Operator: true, CreatedAt: s.now()}); err != nil {
			return err
		}
		if err := endDemoLinks(ctx, q); err != nil {
			return err
		}
		link, err = s.makeLink(ctx, q, Link{Purpose: demo, Person: DemoName})
		return err
	})
	return link, err
}

// EnterDemo returns a cookie for the holder of the demo's link.
func (s *Service) EnterDemo(ctx context.Context, token string) (cookie string, err error) {
	link, err := s.findLink(ctx, s.db.Queries, token, demo)
	if err != nil {
		return "", err
	}
	return s.newCookie(ctx, s.db.Queries, link.Person)
}

// EndDemo ends the demo's link and cookies, so that neither opens a server started on the same database.
func (s *Service) EndDemo(ctx context.Context) error {
	return errors.Join(endDemoLinks(ctx, s.db.Queries), s.SignOutEverywhere(ctx, DemoName))
}

func endDemoLinks(ctx context.Context, q *store.Queries) error {
	return q.LinkDeleteOfPurpose(ctx, store.LinkDeleteOfPurposeParams{Purpose: string(demo), Person: DemoName})
}
