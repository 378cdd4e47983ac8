package main

import (
	"context"
	"os"
	"time"

	"github.com/sayso-dev/sayso/internal/child"
)

const stopLimit = 10 * time.Second

// process is a server that runs as a child, so that its CPU time is its own.
type process struct {
	*child.Process
	// stop may be called more than once.
	stop func()
}

// startProcess returns a server that runs until it is stopped, whatever becomes of ctx.
func startProcess(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	started, err := child.Start(context.WithoutCancel(ctx), env, os.Stderr, program, args...)
	if err != nil {
		return nil, err
	}
	return &process{started, func() {
		defer time.AfterFunc(stopLimit, started.Kill).Stop()
		_ = started.Terminate() // It may have ended already.
		_ = started.Wait()
	}}, nil
}
