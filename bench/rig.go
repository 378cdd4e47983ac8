package main

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/apps"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

const (
	appID = "bench"
	users = 1000
)

// rig is what suites measure on: a mock model, Postgres, Sayso, and an app's backend with its actions published.
type rig struct {
	options
	db    *database
	sayso *server
	app   *sayso.App

	modelURL, adminKey, secretKey string
	// closers run last to first.
	closers []func()
}

// server is Sayso or a peer, as the load client sees it.
type server struct {
	name     string
	pid      int
	endpoint string
	// encode makes a request's body in the server's own format.
	encode func(*thread) any
	// token is nil for a server that checks none.
	token func() (string, error)
}

func startRig(ctx context.Context, o options) (*rig, error) {
	r := &rig{options: o, adminKey: rand.Text() + rand.Text(), secretKey: rand.Text() + rand.Text()}
	if err := r.start(ctx); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *rig) onClose(closer func()) { r.closers = append(r.closers, closer) }

func (r *rig) close() {
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
}

func (r *rig) start(ctx context.Context) (err error) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", serveModel)
	model := httptest.NewServer(routes)
	r.onClose(model.Close)
	r.modelURL = model.URL + "/v1"

	if r.db, err = startDatabase(ctx); err != nil {
		return err
	}
	r.onClose(r.db.stop)
	node, err := r.startNode(ctx, r.db.url)
	if err != nil {
		return err
	}
	r.sayso = r.asServer(node)
	return r.startApp(ctx, node.url)
}

// startNode runs the real server. Its rate limit is on, but out of any user's reach.
func (r *rig) startNode(ctx context.Context, databaseURL string, flags ...string) (*process, error) {
	env := []string{"DATABASE_URL=" + databaseURL, "SAYSO_ADMIN_KEY=" + r.adminKey, "SAYSO_SECRET_KEY=" + r.secretKey}
	node, err := startProcess(ctx, env, r.binary, append([]string{
		"serve", "--listen=127.0.0.1:0", "--allow-private=127.0.0.1/32",
		"--model=mock", "--model-url=" + r.modelURL, "--model-key=mock", "--turns-per-minute=10000",
	}, flags...)...)
	if err == nil {
		r.onClose(node.stop)
	}
	return node, err
}

func (r *rig) asServer(node *process) *server {
	return &server{
		name: "Sayso", pid: node.pid, endpoint: node.url + "/v1/apps/" + appID + "/agent", encode: encodeStubs,
		token: func() (string, error) {
			return r.app.Token(sayso.User{Sub: fmt.Sprint("user-", mathrand.IntN(users)), Name: "Support agent", Permissions: nouns})
		},
	}
}

func (r *rig) startApp(ctx context.Context, saysoURL string) error {
	routes := http.NewServeMux()
	backend := httptest.NewServer(routes)
	r.onClose(backend.Close)

	response, err := post(ctx, saysoURL+"/v1/apps", r.adminKey, object{"id": appID, "backendUrl": backend.URL + "/sayso"})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var credentials apps.Credentials
	if err := json.UnmarshalRead(response.Body, &credentials); err != nil {
		return err
	}
	r.app, err = sayso.New(sayso.Config{
		URL: saysoURL, App: appID, PublishKey: credentials.PublishKey, Instructions: instructions,
		SigningSecrets: []string{credentials.SigningSecret}, TokenSecrets: []string{credentials.TokenSecret},
	}, actions()...)
	if err != nil {
		return err
	}
	routes.Handle("/sayso", r.app)
	_, err = r.app.Publish(ctx)
	return err
}
