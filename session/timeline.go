package session

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/feedback"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/session/internal/access"
	"github.com/sayso-dev/sayso/session/internal/storage"
	"github.com/sayso-dev/sayso/session/internal/timeline"
)

var errNoConversation = fault.New(fault.NotFound, "thread_not_found", "There is no such conversation. Its user may have deleted it; its calls stay in the audit.")

// Timeline returns a user's thread to someone who runs the app. Threads are private, so the reading is audited first.
func (s *Service) Timeline(ctx context.Context, app *apps.App, id uuid.UUID, reader string) (Timeline, error) {
	owner, err := s.config.DB.ThreadOwner(ctx, store.ThreadOwnerParams{ID: id, AppID: app.ID})
	if errors.Is(err, pgx.ErrNoRows) || owner.TriedBy != "" {
		return Timeline{}, errNoConversation
	} else if err != nil {
		return Timeline{}, err
	}
	read := audit.Event{At: s.config.Now(), Type: audit.Read, Actor: reader, Org: owner.Org, Thread: owner.Key, Conversation: id}
	if err := audit.Record(ctx, app.ID, read)(s.config.DB.Queries); err != nil {
		return Timeline{}, err
	}
	shown, err := s.timeline(ctx, storage.OwnersAddress(app, owner.Org, owner.Sub, owner.Key, ""))
	shown.Card = nil
	return shown, err
}

// Mask masks a thread's sensitive values in a text that is about the thread, such as a comment on one of its replies.
func (s *Service) Mask(ctx context.Context, app *apps.App, id uuid.UUID, text string) (string, error) {
	owner, err := s.config.DB.ThreadOwner(ctx, store.ThreadOwnerParams{ID: id, AppID: app.ID})
	if errors.Is(err, pgx.ErrNoRows) {
		// The thread has just been deleted, and its values with it.
		return registry.Masked, nil
	} else if err != nil {
		return "", err
	}
	t, err := s.threads.Read(ctx, storage.OwnersAddress(app, owner.Org, owner.Sub, owner.Key, owner.TriedBy), storage.Reading{Carried: true})
	if err != nil {
		return "", err
	}
	return t.Masker().Text(text), nil
}

// IsBuiltin reports whether one of Sayso's own actions has this name.
func (s *Service) IsBuiltin(name string) bool { return s.config.Builtins.Named(name) != nil }

func (s *Service) timeline(ctx context.Context, at storage.Address) (Timeline, error) {
	t, err := s.threads.Read(ctx, at, storage.Reading{Whole: true, Carried: true})
	if err != nil {
		return Timeline{}, err
	}
	events, err := audit.OfConversation(ctx, s.config.DB, at.App.ID, t.ID)
	if err != nil {
		return Timeline{}, err
	}
	ratings, err := feedback.OfThread(ctx, s.config.DB, t.ID)
	if err != nil {
		return Timeline{}, err
	}
	return timeline.Of(t, at.User, events, ratings), nil
}

// Hidden returns the actions that were kept from the model for a moment of a timeline, and why.
func (s *Service) Hidden(ctx context.Context, app *apps.App, then *Access) ([]Hidden, error) {
	live, err := s.config.Apps.Revision(ctx, app, then.Live.Revision)
	if err != nil {
		return nil, err
	}
	pinned, err := s.config.Apps.Revision(ctx, app, then.Pinned.Revision)
	if err != nil {
		return nil, err
	}
	return access.HiddenBy(then, live, pinned), nil
}
