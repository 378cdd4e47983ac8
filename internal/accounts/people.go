package accounts

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

var errNoPerson = fault.New(fault.NotFound, "person_not_found", "Nobody has this name. Operators see all names on the dashboard's People page.")

// People lists everyone with an account, without their apps.
func (s *Service) People(ctx context.Context) ([]Person, error) {
	rows, err := s.db.PersonList(ctx)
	people := make([]Person, len(rows))
	for i, row := range rows {
		people[i] = personOf(row)
	}
	return people, err
}

// RemovePerson deletes an account with its memberships, cookies and links. The audit keeps its name.
func (s *Service) RemovePerson(ctx context.Context, name string, by Actor) error {
	return s.change(ctx, func(q *store.Queries) error {
		person, err := findPerson(ctx, q, name)
		if err != nil {
			return err
		}
		if person.ID == by.PersonID {
			return fault.New(fault.Conflict, "removing_oneself", "You cannot remove your own account. Ask another operator.")
		}
		return s.deletePerson(ctx, q, person, by.Name)
	})
}

func (s *Service) deletePerson(ctx context.Context, q *store.Queries, person Person, by string) error {
	memberships, err := q.MemberListOfPerson(ctx, person.ID)
	if err != nil {
		return err
	}
	for _, row := range memberships {
		if err := s.deleteMember(ctx, q, row.AppID, memberOf(row, person.Name), by); err != nil {
			return err
		}
	}
	return q.PersonDelete(ctx, person.ID)
}

func (s *Service) addPerson(ctx context.Context, q *store.Queries, name, hash string, operator bool) (Person, error) {
	if !validName.MatchString(name) {
		return Person{}, fault.New(fault.Invalid, "name_invalid", "A name has up to 100 of a-z, 0-9 and . _ - + @, with no spaces. Your email address makes a good one.")
	}
	errTaken := fault.New(fault.Conflict, "name_taken", "The name %s is taken. Choose another.", name)
	if name == DemoName {
		return Person{}, errTaken
	}
	row, err := q.PersonInsert(ctx, store.PersonInsertParams{Name: name, PasswordHash: hash, Operator: operator, CreatedAt: s.now()})
	if errors.Is(err, pgx.ErrNoRows) {
		err = errTaken
	}
	return personOf(row), err
}

func findPerson(ctx context.Context, q *store.Queries, name string) (Person, error) {
	row, err := q.PersonGetByName(ctx, store.Text(Login{Name: name}.name()))
	if errors.Is(err, pgx.ErrNoRows) {
		err = errNoPerson
	}
	return personOf(row), err
}
