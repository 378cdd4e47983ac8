// Package apitest runs a whole install for a test: real Postgres and HTTP, a scripted model, and a
// backend that records what it is sent.
package apitest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/store"
)

// What every install is set up with.
const (
	AdminKey = "admin-key-of-at-least-32-characters"
	ModelKey = "the-install-model-key"
	App      = "/v1/apps/shop"
	Origin   = "https://shop.example"
)

// Manifest has an action of each tier and kind.
const Manifest = `
instructions: You help the staff of a shop.
actions:
  - {name: find_orders, risk: low, permissions: [orders.read], idempotent: true,
     parameters: {type: object, properties: {query: {type: string}}}}
  - {name: add_note, risk: medium, parameters: {type: object, properties: {text: {type: string}}}}
  - {name: expedite, risk: medium, requireConfirmation: true, permissions: [orders.write],
     parameters: {type: object, properties: {orderId: {type: string}}}}
  - {name: refund_order, title: Refund an order, risk: high, permissions: [orders.refund],
     summary: "Refund {amount} on order {orderId}",
     parameters: {type: object, required: [orderId, amount], properties: {orderId: {type: string}, amount: {type: number}}}}
  - {name: filter_table, risk: low, kind: client, parameters: {type: object, properties: {status: {type: string}}}}
  - {name: wipe_drafts, risk: high, kind: client}
`

// Install is one database with the app "shop", and the first of its nodes.
type Install struct {
	*Node
	Model       *modeltest.Server
	Backend     *Backend
	Credentials apps.Credentials
	DatabaseURL string

	t       testing.TB
	options []func(*node.Config)
	ahead   atomic.Int64
}

// Node is one server of an install. It serves the API and the dashboard at URL.
type Node struct {
	*node.Node
	URL string

	t testing.TB
}

var migrated = pgtest.Template{Name: "migrated", Prepare: func(url string) error {
	db, err := store.Open(context.Background(), url)
	if err == nil {
		db.Close()
	}
	return err
}}

// New starts an install that has published Manifest. The options adjust each of its nodes.
//
// The nodes are the server's own, except that no timer starts their background jobs. A test runs them
// with [Node.RunJobs], so it can move the clock and still know what has happened.
func New(t testing.TB, options ...func(*node.Config)) *Install {
	t.Helper()
	in := &Install{Model: modeltest.New(t), Backend: newBackend(t), DatabaseURL: migrated.URL(t), t: t, options: options}
	in.Node = in.AddNode(in.DatabaseURL)
	t.Cleanup(in.Backend.Release)
	in.Admin("POST", "/v1/apps", map[string]any{"id": "shop", "backendUrl": in.Backend.URL, "origins": []string{Origin}}).
		Want(http.StatusCreated).Decode(&in.Credentials)
	in.Publish(Manifest)
	return in
}

// AddNode starts another node, which reaches the database at the given URL. The options adjust this node alone.
func (in *Install) AddNode(databaseURL string, options ...func(*node.Config)) *Node {
	t := in.t
	t.Helper()
	db := must(store.Open(t.Context(), databaseURL))(t)
	t.Cleanup(db.Close)
	server := httptest.NewUnstartedServer(nil)
	config := node.Config{
		DB: db, SecretKey: SecretKey, AdminKey: AdminKey, URL: "http://" + server.Listener.Addr().String(),
		AllowPrivate:  []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		Model:         model.Config{Name: "scripted", URL: in.Model.URL, Key: ModelKey},
		HistoryTokens: 32_000, ManualJobs: true,
		Version: "test", Now: in.Now, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	// These are the server's defaults, less the rate: a test does in a second what a person does in an hour.
	config.Admission = admission.Limits{RequestsPerUser: 100, Bytes: 512 << 20, WriteTime: admission.WriteTime}
	for _, option := range slices.Concat(in.options, options) {
		option(&config)
	}
	n := &Node{Node: must(node.Start(t.Context(), config))(t), URL: config.URL, t: t}
	server.Config.Handler = n.Handler
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		n.Shutdown()
	})
	return n
}

// RunJobs runs every background job of the server once, at the install's present time, and waits for
// them. It takes about a second, so a test of one job may prefer to call that job's function.
func (n *Node) RunJobs() {
	n.t.Helper()
	if err := n.Node.RunJobs(n.t.Context()); err != nil {
		n.t.Fatal(err)
	}
}

// Shutdown halts the node's runs as a restart would, with no time to finish.
func (n *Node) Shutdown() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	n.Close(ended)
}

// Now is the time on every node.
func (in *Install) Now() time.Time { return time.Now().Add(time.Duration(in.ahead.Load())) }

// Advance moves the clock of every node forward. The database's clock cannot be moved, so the leases that go by it are aged instead.
func (in *Install) Advance(by time.Duration) {
	in.t.Helper()
	for _, age := range []string{
		"UPDATE threads SET lease_until = lease_until - $1::interval WHERE run <> 0",
		"UPDATE routines SET claimed_until = claimed_until - $1::interval WHERE claimed_until > now()",
	} {
		must(in.DB.Pool.Exec(in.t.Context(), age, by))(in.t)
	}
	in.AdvanceClock(by)
}

// AdvanceClock is Advance for time in which the nodes go on renewing their leases.
func (in *Install) AdvanceClock(by time.Duration) { in.ahead.Add(int64(by)) }

// Publish publishes a manifest with the app's publish key.
func (in *Install) Publish(manifest string) *Response {
	in.t.Helper()
	return in.Do("PUT", App+"/registry", in.Credentials.PublishKey, manifest).Want(http.StatusOK)
}

// Override changes an action's settings, given as JSON.
func (in *Install) Override(action, settings string) {
	in.t.Helper()
	in.Admin("PATCH", App+"/overrides/"+action, settings).Want(http.StatusOK)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
