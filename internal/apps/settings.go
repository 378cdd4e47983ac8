package apps

import (
	"context"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/outbound"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// Settings are what an operator sets on an app.
type Settings struct {
	BackendURL string   `json:"backendUrl,omitempty" doc:"Where backend actions are delivered."`
	Origins    []string `json:"origins,omitempty" doc:"The pages that may call the API, such as https://app.example.com or https://*.example.com."`
	TokenKeys
}

// TokenKeys name an asymmetric key for user tokens, in place of the app's token secret.
type TokenKeys struct {
	PublicKey string `json:"publicKey,omitempty" doc:"A public key in PEM."`
	JWKSURL   string `json:"jwksUrl,omitempty"`
	Issuer    string `json:"issuer,omitempty"`
	Audience  string `json:"audience,omitempty"`
}

var validID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// Create makes an app with an empty registry.
func (s *Service) Create(ctx context.Context, id string, settings Settings, by string) (Credentials, error) {
	if !validID.MatchString(id) {
		return Credentials{}, fault.New(fault.Invalid, "app_id_invalid",
			"An app's id is 1 to 63 lower-case letters, digits, - and _, starting with a letter or digit, such as shop.")
	}
	credentials, keys := newCredentials(id)
	app := &App{ID: id, Settings: settings, keys: keys}
	if err := s.checkSettings(app); err != nil {
		return Credentials{}, err
	}
	err := pgx.BeginFunc(ctx, s.db.Pool, func(tx pgx.Tx) error {
		q := s.db.WithTx(tx)
		inserted, err := q.AppInsert(ctx, store.AppInsertParams{
			ID: id, Settings: store.Document(app.Settings), Secrets: s.sealKeys(id, keys), CreatedAt: s.now(),
		})
		if err != nil {
			return err
		}
		if inserted == 0 {
			return fault.New(fault.Conflict, "app_exists", "The app %s exists already. Choose another id, or change it with PATCH /v1/apps/%[1]s.", id)
		}
		empty := &Revision{Manifest: &registry.Manifest{}}
		if err := s.storeRegistry(ctx, q, id, empty, by); err != nil {
			return err
		}
		if err := storeRevision(ctx, q, id, empty); err != nil {
			return err
		}
		return s.recordSettings(ctx, q, app, "created", by)
	})
	return credentials, err
}

// Creator returns who made an app.
func (s *Service) Creator(ctx context.Context, id string) (string, error) {
	return s.db.RegistryFirstPublisher(ctx, id)
}

// Configure changes an app's settings, and returns them as stored.
func (s *Service) Configure(ctx context.Context, id string, edit func(*Settings) error, by string) (Settings, error) {
	var next App
	err := s.change(ctx, id, func(q *store.Queries, app *App) error {
		next = *app
		next.Origins = slices.Clone(app.Origins)
		if err := edit(&next.Settings); err != nil {
			return invalidSetting("settings", err)
		}
		if err := s.checkSettings(&next); err != nil {
			return err
		}
		return s.storeSettings(ctx, q, &next, "configured", by)
	})
	return next.Settings, err
}

// ReplaceKeys gives an app new credentials. The old ones stop working at once.
func (s *Service) ReplaceKeys(ctx context.Context, id, by string) (Credentials, error) {
	credentials, keys := newCredentials(id)
	return credentials, s.change(ctx, id, func(q *store.Queries, app *App) error {
		next := *app
		next.keys = keys
		return s.storeSettings(ctx, q, &next, "keys_replaced", by)
	})
}

// checkSettings also puts the origins in the form that browsers send.
func (s *Service) checkSettings(app *App) (err error) {
	for name, url := range map[string]string{"backendUrl": app.BackendURL, "jwksUrl": app.JWKSURL} {
		if err := outbound.CheckURL(url); url != "" && err != nil {
			return invalidSetting(name, err)
		}
	}
	if app.Origins, err = normalOrigins(app.Origins); err != nil {
		return invalidSetting("origins", err)
	}
	if _, err := s.verifier(app); err != nil {
		return invalidSetting("token keys", err)
	}
	return nil
}

func invalidSetting(name string, cause error) error {
	return fault.New(fault.Invalid, "setting_invalid", "%s: %v", name, cause)
}

func (s *Service) storeSettings(ctx context.Context, q *store.Queries, app *App, status, by string) error {
	err := q.AppSetSettings(ctx, store.AppSetSettingsParams{ID: app.ID, Settings: store.Document(app.Settings), Secrets: s.sealKeys(app.ID, app.keys)})
	if err != nil {
		return err
	}
	return s.recordSettings(ctx, q, app, status, by)
}

func (s *Service) recordSettings(ctx context.Context, q *store.Queries, app *App, status, by string) error {
	return audit.Record(ctx, app.ID, audit.Event{
		At: s.now(), Type: audit.App, Actor: by, Status: status, Detail: audit.Detail{Change: store.Document(app.Settings)},
	})(q)
}
