package main

import (
	"context"
	"crypto/rand"
	"net/http/httptest"
	"slices"
	"sync"
)

const appID = "bench"

// rig is what suites measure on: a mock model, Postgres, Sayso, and an app's backend with its actions published.
type rig struct {
	options
	model *mockModel
	db    *database
	node  *process
	app   *app
	// sayso is the app on the node.
	sayso *server

	modelURL, adminKey, secretKey string
	// closers run last to first.
	closers []func()
}

// server is Sayso or a peer, as the load client sees it.
type server struct {
	*process
	name, endpoint string
	// encode makes a request's body in the server's own format.
	encode func(*thread) any
	// token is nil for a server that checks none.
	token func() (string, error)
}

func startRig(ctx context.Context, o options) (*rig, error) {
	r := &rig{options: o, model: newMockModel(), adminKey: rand.Text() + rand.Text(), secretKey: rand.Text() + rand.Text()}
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
	model := httptest.NewServer(r.model)
	r.onClose(model.Close)
	r.modelURL = model.URL + "/v1"

	if r.db, err = startDatabase(ctx); err != nil {
		return err
	}
	r.onClose(r.db.stop)
	if r.node, err = r.startNode(ctx, r.db.url); err != nil {
		return err
	}
	if r.app, err = r.addApp(ctx, appID, appSetup{}); err != nil {
		return err
	}
	r.sayso = r.asServer(r.node)
	return nil
}

// startNode runs the real server. Its rate limits are on, but too high for any user to reach.
func (r *rig) startNode(ctx context.Context, databaseURL string, flags ...string) (*process, error) {
	return r.startNodeWith(ctx, []string{"DATABASE_URL=" + databaseURL}, flags...)
}

func (r *rig) startNodeWith(ctx context.Context, env []string, flags ...string) (*process, error) {
	if r.profiler.dir != "" {
		flags = append(flags, "--metrics-listen=127.0.0.1:0")
	}
	env = append([]string{"SAYSO_ADMIN_KEY=" + r.adminKey, "SAYSO_SECRET_KEY=" + r.secretKey, "OPENAI_BASE_URL=" + r.modelURL}, env...)
	node, err := startProcess(ctx, env, r.binary, append([]string{
		"serve", "--listen=127.0.0.1:0", "--allow-private=127.0.0.1/32", "--model=mock", "--model-key=mock", "--turns-per-minute=100000",
		"--syncs-per-minute=100000",
	}, flags...)...)
	if err != nil {
		return nil, err
	}
	if r.profiler.dir != "" {
		stopWatching, stopNode := r.profiler.watch(node), node.stop
		node.stop = sync.OnceFunc(func() {
			stopWatching()
			stopNode()
		})
	}
	r.onClose(node.stop)
	return node, nil
}

func (r *rig) asServer(node *process) *server { return r.app.on(node) }
