// Package postgres runs a private Postgres for a Sayso that was given no
// database. It uses installed binaries if there are any and downloads some if
// not, answers only the user who started it, and never erases a cluster.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// restartPause keeps a Postgres that cannot start from being retried in a tight loop.
const restartPause = time.Second

// Options says where and how to run Postgres.
type Options struct {
	// DataDir is Sayso's data folder. The cluster goes in a subfolder.
	DataDir string
	// Progress is told of slow steps, such as a download, and of restarts. It
	// may be nil, and may be written to until Stop returns.
	Progress io.Writer
	// Disposable gives up durability and vacuuming for speed, and allows 300 connections. It is for tests.
	Disposable bool
}

// Server is a running Postgres. If it dies, it is started again at the same URL.
type Server struct {
	options  Options
	folder   folder
	lock     *flock.Flock
	binaries binaries
	account  account
	endpoint endpoint
	stop     func() error
}

// Start runs Postgres on the data folder, making a cluster there if it has
// none, and returns once the database accepts connections. The context limits
// the start only: Postgres runs until Stop, or until this process ends.
func Start(ctx context.Context, options Options) (*Server, error) {
	return start(ctx, options, systemSource())
}

func start(ctx context.Context, options Options, from source) (*Server, error) {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	folder, lock, err := claimFolder(options.DataDir)
	if err != nil {
		return nil, fmt.Errorf("embedded Postgres: %w", err)
	}
	s := &Server{options: options, folder: folder, lock: lock}
	postmaster, err := s.boot(ctx, from)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("embedded Postgres: %w", err), s.release())
	}

	supervising, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error)
	go func() { stopped <- s.supervise(supervising, postmaster) }()
	s.stop = sync.OnceValue(func() error {
		cancel()
		return errors.Join(<-stopped, s.release())
	})
	return s, nil
}

// URL names Sayso's database, for pgx. On Windows it holds a password.
func (s *Server) URL() string { return s.endpoint.url(database) }

// Stop ends open connections, shuts Postgres down cleanly and frees the data
// folder. Further calls return the same result.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) boot(ctx context.Context, from source) (*process, error) {
	major, err := s.folder.major()
	if err != nil {
		return nil, err
	}
	if s.binaries, err = from.find(ctx, major, s.options.Progress); err != nil {
		return nil, err
	}
	if s.account, err = chooseAccount(ctx, s.binaries); err != nil {
		return nil, err
	}
	if err := s.stopOrphan(ctx); err != nil {
		return nil, err
	}
	if s.endpoint, err = openEndpoint(s.folder); err != nil {
		return nil, err
	}
	if major == noCluster {
		if err := s.createCluster(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.account.own(s.folder.cluster()); err != nil {
		return nil, err
	}
	return s.launch(ctx)
}

// supervise keeps Postgres running until the context ends, and then shuts it down.
func (s *Server) supervise(ctx context.Context, postmaster *process) error {
	for {
		select {
		case <-ctx.Done():
			return postmaster.stop()
		case <-postmaster.exited:
			s.report("Postgres ended (%s); starting it again. Its log is %s.", postmaster.cmd.ProcessState, s.folder.log())
		}
		if postmaster = s.relaunch(ctx); postmaster == nil {
			return nil
		}
	}
}

// relaunch tries until Postgres runs again. It returns nil if the context ends first.
func (s *Server) relaunch(ctx context.Context) *process {
	for ctx.Err() == nil {
		err := s.stopOrphan(ctx)
		if err == nil {
			var postmaster *process
			if postmaster, err = s.launch(ctx); err == nil {
				return postmaster
			}
		}
		if ctx.Err() == nil {
			s.report("Could not start Postgres again: %v", err)
		}
		_ = pause(ctx, restartPause) // The loop's condition sees a cancellation.
	}
	return nil
}

func (s *Server) release() error {
	return errors.Join(s.endpoint.close(), s.lock.Unlock())
}

func (s *Server) report(format string, args ...any) {
	_, _ = fmt.Fprintf(s.options.Progress, format+"\n", args...)
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
