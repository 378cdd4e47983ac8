// Package sayso connects an app's backend to Sayso. Declare each action once, as a typed function,
// and get its schema, the manifest, publishing, user tokens, and an http.Handler that checks every
// call again before it runs.
package sayso

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/registry"
)

// App is an app's actions and keys. As an http.Handler it belongs at the app's backend URL.
// It is safe for concurrent use.
type App struct {
	config   Config
	verifier *Verifier
	minter   *identity.Minter // nil when the tokens come from an identity provider
	manifest []byte
	revision *registry.Revision
	declared map[string]Declaration
}

// New checks the configuration and every declaration, and reports all that is wrong with them.
// It does not touch the network.
func New(config Config, actions ...Declaration) (*App, error) {
	app := &App{config: config.withDefaults(), declared: map[string]Declaration{}}
	var keysErr error
	if app.verifier, keysErr = NewVerifier(app.config); keysErr == nil {
		app.minter, keysErr = newMinter(app.config, app.verifier)
	}
	if keysErr == nil && app.minter == nil && config.RoutineUser != nil {
		keysErr = errors.New("sayso: Config.RoutineUser needs a key to mint with: set Config.PrivateKeyPEM, or do without routines")
	}
	if err := errors.Join(keysErr, app.declare(actions)); err != nil {
		return nil, err
	}
	return app, nil
}

// declare checks the actions with the same parser as a publish does, so that a program that starts can also publish.
func (a *App) declare(declarations []Declaration) error {
	manifest := registry.Manifest{Setup: a.config.setup()}
	var problems []error
	if a.config.Assistants != nil && len(a.config.Assistants) == 0 {
		problems = append(problems, errors.New("sayso: Config.Assistants is empty, which would turn levels off: leave it nil if that is meant"))
	}
	for _, declaration := range declarations {
		if declaration.err != nil {
			problems = append(problems, fmt.Errorf("sayso: action %q: %w", declaration.action.Name, declaration.err))
		}
		a.declared[declaration.action.Name] = declaration
		manifest.Actions = append(manifest.Actions, declaration.action)
	}
	if problems != nil {
		return errors.Join(problems...)
	}
	var err error
	if a.manifest, err = json.Marshal(manifest, json.Deterministic(true)); err != nil {
		return fmt.Errorf("sayso: encoding the manifest: %w", err)
	}
	parsed, _, err := registry.ParseJSON(a.manifest)
	if err != nil {
		return fmt.Errorf("sayso: the actions are not valid: %w", withoutLines(err))
	}
	a.revision = registry.NewRevision(parsed, nil)
	return nil
}

// withoutLines drops the line number from each problem, since it refers to generated JSON that nobody has seen.
func withoutLines(err error) error {
	problems, _ := errors.AsType[registry.Problems](err)
	for i := range problems {
		problems[i].Message = strings.TrimSuffix(problems[i].Message, " (line 1)")
	}
	return err
}

// Manifest returns the JSON that Publish sends, and that `sayso publish` takes as a file.
func (a *App) Manifest() []byte { return slices.Clone(a.manifest) }
