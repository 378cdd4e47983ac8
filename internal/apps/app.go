// Package apps keeps the apps of an install: their settings, keys, publishes and overrides.
package apps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/vault"
)

const cachedRevisions = 256

// App is one version of an app. It never changes: a change to the app makes a new one.
type App struct {
	ID      string
	Version int64
	Settings
	// Live is the revision in force at this version.
	Live     *Revision
	Verifier *identity.Verifier

	keys Keys
}

// Backend is where the app's calls go, and how they are signed.
func (a *App) Backend() backend.Target {
	return backend.Target{URL: a.BackendURL, SigningSecrets: []string{a.keys.SigningSecret}}
}

// Service reads and changes apps.
type Service struct {
	db     *store.DB
	vault  *vault.Vault
	client *http.Client
	now    func() time.Time

	lastSeen  sync.Map // app id to *App
	revisions *lru.Cache[revisionKey, *Revision]
}

// New returns the service. The client fetches key sets from URLs set on apps, so it must be guarded.
func New(db *store.DB, vault *vault.Vault, client *http.Client, now func() time.Time) *Service {
	revisions, _ := lru.New[revisionKey, *Revision](cachedRevisions)
	return &Service{db: db, vault: vault, client: client, now: now, revisions: revisions}
}

// LastSeen returns the app as this node last read it, or nil. It costs no query and may be out of
// date, so whatever acts on it must check its Version in the database.
func (s *Service) LastSeen(id string) *App {
	seen, _ := s.lastSeen.Load(id)
	app, _ := seen.(*App)
	return app
}

// Get returns the app as it is now.
func (s *Service) Get(ctx context.Context, id string) (*App, error) {
	app, err := s.read(ctx, s.db.Queries, id)
	if err == nil {
		s.lastSeen.Store(id, app)
	}
	return app, err
}

func (s *Service) read(ctx context.Context, q *store.Queries, id string) (*App, error) {
	if !validID.MatchString(id) {
		return nil, errNoApp
	}
	row, err := q.AppGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errNoApp
	} else if err != nil {
		return nil, err
	}
	seen := s.LastSeen(id)
	if seen != nil && seen.Version == row.Version {
		return seen, nil
	}

	app := &App{ID: id, Version: row.Version}
	if err := json.Unmarshal(row.Settings, &app.Settings); err != nil {
		return nil, err
	}
	if app.keys, err = s.openKeys(id, row.Secrets); err != nil {
		return nil, fmt.Errorf("open the keys of app %s: %w", id, err)
	}
	if app.Live, err = s.revision(ctx, q, id, row.Revision); err != nil {
		return nil, err
	}
	// A verifier holds fetched keys, which should outlast a publish.
	if seen != nil && seen.TokenKeys == app.TokenKeys && seen.keys.TokenSecret == app.keys.TokenSecret {
		app.Verifier = seen.Verifier
	} else if app.Verifier, err = s.verifier(app); err != nil {
		return nil, err
	}
	return app, nil
}

// change runs edit in a transaction that holds the app alone. Once it has returned, no run on any
// node can write under the app as it was.
func (s *Service) change(ctx context.Context, id string, edit func(*store.Queries, *App) error) error {
	if !validID.MatchString(id) {
		return errNoApp
	}
	return pgx.BeginFunc(ctx, s.db.Pool, func(tx pgx.Tx) error {
		q := s.db.WithTx(tx)
		if _, err := q.AppLock(ctx, id); err != nil {
			return err
		}
		app, err := s.read(ctx, q, id)
		if err != nil {
			return err
		}
		return edit(q, app)
	})
}

var errNoApp = fault.New(fault.NotFound, "app_not_found", "No app has this id. Check the id in the URL, or make the app with `sayso app create`.")
