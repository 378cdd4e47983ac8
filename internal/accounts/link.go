package accounts

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// Purpose is what a link lets its holder do.
type Purpose string

// The purposes.
const (
	// SetUp makes a new operator.
	SetUp Purpose = "set_up"
	// Invitation makes its holder a member of an app. It names no account, so it can open none.
	Invitation Purpose = "invitation"
	// Recovery sets one person's password.
	Recovery Purpose = "recovery"
	demo     Purpose = "demo"
)

var lifetimes = map[Purpose]time.Duration{SetUp: 30 * time.Minute, Recovery: 30 * time.Minute, Invitation: 7 * 24 * time.Hour, demo: 24 * time.Hour}

var errLinkInvalid = fault.New(fault.NotFound, "link_invalid",
	"This link was used already, has expired, or was not copied whole. Ask for a new one; whoever runs Sayso can make one with `sayso recover`.")

// Link lets someone in, once.
type Link struct {
	ID      uuid.UUID `json:"id"`
	Purpose Purpose   `json:"-"`
	// Token is known only when the link is made.
	Token string `json:"-"`
	// Person is whose password a recovery sets.
	Person string `json:"-"`
	// App and Membership are what an invitation gives.
	App string `json:"-"`
	Membership
	MadeBy    string    `json:"madeBy"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// URL has the token in its fragment, which browsers put in no request line and no Referer.
func (l Link) URL(base string) string {
	if l.Purpose == demo {
		return base + "/demo?token=" + l.Token
	}
	return base + "/link#" + l.Token
}

// Inspect says what a link is for, and does not spend it.
func (s *Service) Inspect(ctx context.Context, token string) (Link, error) {
	return s.findLink(ctx, s.db.Queries, token, SetUp, Invitation, Recovery)
}

// Redeem spends a link and returns a cookie. A recovery sets its person's password; the others make
// a new account. A refusal leaves the link as it was.
func (s *Service) Redeem(ctx context.Context, token string, login Login) (cookie string, err error) {
	// A stranger with no link must not be able to have passwords hashed.
	link, err := s.Inspect(ctx, token)
	if err != nil {
		return "", err
	}
	hash, err := hashPassword(ctx, login.Password)
	if err != nil {
		return "", err
	}
	err = s.change(ctx, func(q *store.Queries) error {
		if _, err := s.spend(ctx, q, token, link.Purpose); err != nil {
			return err
		}
		name := login.name()
		switch link.Purpose {
		case Recovery:
			cookie, err = s.setPassword(ctx, q, link.Person, hash)
			return err
		case SetUp:
			err = s.addOperator(ctx, q, name, hash)
		default:
			if err = s.addPerson(ctx, q, name, hash, false); err == nil {
				err = s.join(ctx, q, link, name)
			}
		}
		if err == nil {
			cookie, err = s.newCookie(ctx, q, name)
		}
		return err
	})
	return cookie, err
}

func (s *Service) makeLink(ctx context.Context, q *store.Queries, link Link) (Link, error) {
	now := s.now()
	link.ID, link.Token, link.ExpiresAt = uuid.New(), rand.Text(), now.Add(lifetimes[link.Purpose]).UTC().Truncate(time.Second)
	return link, q.LinkInsert(ctx, store.LinkInsertParams{
		ID: link.ID, Hash: hashOf(link.Token), Purpose: string(link.Purpose), Person: link.Person, AppID: link.App,
		Role: string(link.Role), ReadsConversations: link.ReadsConversations, MadeBy: link.MadeBy, ExpiresAt: link.ExpiresAt, Now: now,
	})
}

func (s *Service) findLink(ctx context.Context, q *store.Queries, token string, purposes ...Purpose) (Link, error) {
	row, err := q.LinkGet(ctx, store.LinkGetParams{Hash: hashOf(token), Now: s.now()})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Link{}, err
	}
	if !slices.Contains(purposes, Purpose(row.Purpose)) {
		return Link{}, errLinkInvalid
	}
	return linkOf(row), nil
}

func (s *Service) spend(ctx context.Context, q *store.Queries, token string, purpose Purpose) (Link, error) {
	link, err := s.findLink(ctx, q, token, purpose)
	if err == nil {
		_, err = q.LinkDelete(ctx, store.LinkDeleteParams{ID: link.ID, AppID: link.App})
	}
	return link, err
}

func linkOf(row store.Link) Link {
	return Link{
		ID: row.ID, Purpose: Purpose(row.Purpose), Person: row.Person, App: row.AppID,
		Membership: Membership{Role(row.Role), row.ReadsConversations}, MadeBy: row.MadeBy, ExpiresAt: row.ExpiresAt.UTC(),
	}
}
