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

	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/internal/headroom"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/postgres"
	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
)

// maxHeaderBytes has room for the largest user token several times over. Headers are read before anyone is known.
const maxHeaderBytes = 128 << 10

// process is a node together with what the server runs around it: listeners, telemetry and the embedded Postgres.
type process struct {
	node *node.Node
	url  string
	// publicURL is where people reach the node.
	publicURL string
	log       *slog.Logger

	// failed gets the error of any listener that stops by itself.
	failed chan error
	// closers run in reverse order, like deferred calls.
	closers []func()
}

func newProcess() *process {
	return &process{log: slog.New(slog.NewTextHandler(os.Stderr, nil)), failed: make(chan error, 1)}
}

func (p *process) onClose(closer func()) { p.closers = append(p.closers, closer) }

func (p *process) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

// start starts a node and begins to serve it. Call close even if start fails.
func (p *process) start(ctx context.Context, flags serverFlags) error {
	headroom.FitToHeap(ctx)
	observer, err := p.startTelemetry(ctx, flags.telemetryFlags)
	if err != nil {
		return err
	}
	config := node.Config{
		PublicURL: string(flags.PublicURL), AllowPrivate: flags.AllowPrivate,
		TurnsPerMinute: flags.TurnsPerMinute, RunsPerApp: flags.RunsPerApp, HistoryTokens: flags.HistoryTokens,
		Admission: admission.Limits{
			RequestsPerUser: flags.RequestsPerUser, SyncsPerMinute: flags.SyncsPerMinute, Bytes: flags.RequestMemory << 20, WriteTime: admission.WriteTime,
		},
		Stopping: ctx.Done(), Observe: observer.observe, Version: version(), Now: time.Now, Log: p.log,
	}
	if config.Company, config.SignIn, err = flags.signInConfig(); err != nil {
		return err
	}
	if config.Model, err = flags.modelConfig(); err != nil {
		return err
	}
	if config.Embedding, err = flags.embeddingConfig(config.Model); err != nil {
		return err
	}
	if config.Speech, err = flags.speechConfig(config.Model); err != nil {
		return err
	}
	listener, err := listen(ctx, flags.Listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free address, such as 127.0.0.1:8081", err)
	}
	p.url = urlOf(listener)
	p.publicURL = cmp.Or(config.PublicURL, p.url)

	embedded := flags.DatabaseURL == ""
	makesKeys := embedded && flags.SecretKey == "" && !flags.has(keysFile)
	if embedded {
		if err := p.embedPostgres(ctx, &flags); err != nil {
			return err
		}
		config.ReloadKeys = flags.storedKeys
	}
	config.URL, config.AdminKey, config.SecretKey, config.PreviousSecretKey = p.url, flags.AdminKey, flags.SecretKey, flags.PreviousSecretKey
	if config.DB, err = store.Open(ctx, flags.DatabaseURL); err != nil {
		return err
	}
	p.onClose(config.DB.Close)

	p.node, err = node.Start(ctx, config)
	if makesKeys && errors.Is(err, seal.ErrWrongKey) {
		// The keys that were just made are useless, and would be mistaken for the lost ones.
		flags.remove(keysFile)
		return fmt.Errorf("the data folder has a database but no %s; put that file back, or set SAYSO_SECRET_KEY", keysFile)
	} else if err != nil {
		return err
	}
	server := p.serve(listener, observer.instrument(p.node))
	p.onClose(func() { p.shutDown(server, flags.DrainNotice, flags.DrainTime) })
	return nil
}

// shutDown goes on serving during notice, so that a load balancer can see /readyz fail.
// Then it gives the runs under way until drainTime to finish.
func (p *process) shutDown(server *http.Server, notice, drainTime time.Duration) {
	p.log.Info("stopping, once the runs under way have finished", "atMost", notice+drainTime)
	time.Sleep(notice)
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	p.node.Drain()
	_ = server.Shutdown(ctx) // If the time runs out, Close halts the runs that are left.
	p.node.Close(ctx)
}

// embedPostgres starts Postgres in the data folder, and completes the flags with its URL and the install's keys.
func (p *process) embedPostgres(ctx context.Context, flags *serverFlags) error {
	dir, err := flags.dir()
	if err != nil {
		return err
	}
	server, err := postgres.Start(ctx, postgres.Options{DataDir: dir, Progress: os.Stderr})
	if err != nil {
		return err
	}
	p.onClose(func() {
		flags.remove(addressFile)
		if err := server.Stop(); err != nil {
			p.log.Error("Postgres did not stop cleanly", "error", err)
		}
	})
	keys, err := flags.completeKeys(installKeys{flags.AdminKey, flags.SecretKey, flags.PreviousSecretKey})
	if err != nil {
		return err
	}
	flags.DatabaseURL, flags.AdminKey, flags.SecretKey, flags.PreviousSecretKey = server.URL(), keys.AdminKey, keys.SecretKey, keys.PreviousSecretKey
	return flags.write(addressFile, serverAddress{URL: p.url, PublicURL: p.publicURL, DatabaseURL: server.URL()})
}

func (p *process) serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(p.log.Handler(), slog.LevelError),
	}
	go func() {
		select {
		case p.failed <- server.Serve(listener):
		default:
		}
	}()
	return server
}

// wait returns when the process is told to stop, or a listener fails.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-p.failed:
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
