package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/api"
	"github.com/sayso-dev/sayso/dashboard"
	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/outbound"
	"github.com/sayso-dev/sayso/internal/postgres"
	"github.com/sayso-dev/sayso/internal/retention"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/internal/vault"
	"github.com/sayso-dev/sayso/internal/webhooks"
	"github.com/sayso-dev/sayso/session"
)

// node is one running Sayso.
type node struct {
	url string
	// publicURL is where people reach the node.
	publicURL string
	apps      *apps.Service
	accounts  *accounts.Service
	log       *slog.Logger

	// failed gets the error of any listener that stops by itself.
	failed chan error
	// closers run last to first.
	closers []func()
}

func newNode() *node {
	return &node{log: slog.New(slog.NewTextHandler(os.Stderr, nil)), failed: make(chan error, 1)}
}

func (n *node) onClose(closer func()) { n.closers = append(n.closers, closer) }

func (n *node) close() {
	for _, closer := range slices.Backward(n.closers) {
		closer()
	}
}

// start wires a node together and begins to serve. Close the node even if it fails.
func (n *node) start(ctx context.Context, flags serverFlags) error {
	watching, err := n.startTelemetry(ctx, flags.telemetryFlags)
	if err != nil {
		return err
	}
	modelConfig, err := flags.modelConfig()
	if err != nil {
		return err
	}
	speechConfig, err := flags.speechConfig(modelConfig)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, flags.Listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free address, such as 127.0.0.1:8081", err)
	}
	n.url = urlOf(listener)
	n.publicURL = cmp.Or(string(flags.PublicURL), n.url)
	embedded := flags.DatabaseURL == ""
	makesKeys := embedded && flags.SecretKey == "" && !flags.has(keysFile)
	if embedded {
		if err := n.embedPostgres(ctx, &flags); err != nil {
			return err
		}
	}
	db, err := store.Open(ctx, flags.DatabaseURL)
	if err != nil {
		return err
	}
	n.onClose(db.Close)
	secrets, err := vault.Unlock(ctx, db, flags.SecretKey, flags.PreviousSecretKey)
	if makesKeys && errors.Is(err, vault.ErrWrongKey) {
		flags.remove(keysFile)
		return fmt.Errorf("the data folder has a database but no %s; put that file back, or set SAYSO_SECRET_KEY", keysFile)
	} else if err != nil {
		return err
	}
	if embedded {
		secrets.Reread = flags.storedKeys
	}

	client := outbound.NewClient(flags.AllowPrivate)
	n.apps = apps.New(apps.Config{DB: db, Vault: secrets, Client: client, AllowPrivate: flags.AllowPrivate, Model: modelConfig, Speech: speechConfig, Now: time.Now})
	sessions := session.New(session.Config{
		DB: db, Apps: n.apps, Client: client, Now: time.Now, Log: n.log, Observe: watching.observe,
		TurnsPerMinute: flags.TurnsPerMinute, RunsPerApp: flags.RunsPerApp, HistoryTokens: flags.HistoryTokens,
	})
	runner, err := jobs.Start(ctx, db, n.log, usage.FoldJob(db), usage.PruneJob(db), webhooks.Job(n.apps), retention.Job(n.apps), sessions.LapsedJob())
	if err != nil {
		return err
	}
	n.onClose(runner.Close)
	n.accounts = accounts.New(db, time.Now)
	pages := dashboard.New(ui.Config{
		DB: db, Apps: n.apps, Sessions: sessions, Accounts: n.accounts, PublicURL: string(flags.PublicURL), Now: time.Now, Log: n.log,
	})
	server := n.serve(listener, watching.around(db, sessions, pages.Beside(api.New(api.Config{
		DB: db, Apps: n.apps, Sessions: sessions, Accounts: n.accounts, URL: n.publicURL,
		AdminKey: flags.AdminKey, Version: version(), Stopping: ctx.Done(), Now: time.Now, Log: n.log,
	}))))
	sessions.KeepRoutines()
	n.onClose(func() {
		n.log.Info("stopping, once the runs under way have finished", "atMost", flags.DrainNotice+flags.DrainTime)
		time.Sleep(flags.DrainNotice)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flags.DrainTime)
		defer cancel()
		sessions.Drain()
		_ = server.Shutdown(ctx)
		sessions.Close(ctx)
	})
	return nil
}

// embedPostgres starts Postgres in the data folder, and completes the flags with its URL and the install's keys.
func (n *node) embedPostgres(ctx context.Context, flags *serverFlags) error {
	dir, err := flags.dir()
	if err != nil {
		return err
	}
	server, err := postgres.Start(ctx, postgres.Options{DataDir: dir, Progress: os.Stderr})
	if err != nil {
		return err
	}
	n.onClose(func() {
		flags.remove(addressFile)
		if err := server.Stop(); err != nil {
			n.log.Error("Postgres did not stop cleanly", "error", err)
		}
	})
	keys, err := flags.completeKeys(installKeys{flags.AdminKey, flags.SecretKey, flags.PreviousSecretKey})
	if err != nil {
		return err
	}
	flags.DatabaseURL, flags.AdminKey, flags.SecretKey, flags.PreviousSecretKey = server.URL(), keys.AdminKey, keys.SecretKey, keys.PreviousSecretKey
	return flags.write(addressFile, serverAddress{URL: n.url, PublicURL: n.publicURL, DatabaseURL: server.URL()})
}

func (n *node) serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(n.log.Handler(), slog.LevelError),
	}
	go func() {
		select {
		case n.failed <- server.Serve(listener):
		default:
		}
	}()
	return server
}

// wait returns when the process is told to stop, or a listener fails.
func (n *node) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-n.failed:
		return err
	}
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

// urlOf is where this machine reaches a listener.
func urlOf(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}
