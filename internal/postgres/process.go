package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// shutdownLimit is how long Postgres gets to write its last checkpoint.
const shutdownLimit = time.Minute

// process is one of Postgres's programs, started by us.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // Set before exited is closed.
}

// spawn starts the command from an OS thread that lives exactly as long as the command does. Linux signals a child
// when the thread that started it ends, and the security bits that an account sets on that thread must not affect
// other goroutines.
func spawn(cmd *exec.Cmd, as account) (*process, error) {
	p := &process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Never unlocked, so that Go discards the thread.
		err := as.start(cmd)
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// wait lets the program finish, or stops it when the context ends.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-p.exited:
		return p.err
	case <-ctx.Done():
		_ = p.stop() // An interrupted program is expected to fail.
		return context.Cause(ctx)
	}
}

// stop asks for a fast shutdown, and kills the program if that takes too long.
func (p *process) stop() error {
	if err := interrupt(p.cmd); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("stop Postgres: %w", errors.Join(err, p.cmd.Process.Kill()))
	}
	select {
	case <-p.exited:
		if p.err != nil {
			return fmt.Errorf("stop Postgres: %w", p.err)
		}
		return nil
	case <-time.After(shutdownLimit):
		return errors.Join(fmt.Errorf("stop Postgres: killed after %s; it will recover at the next start", shutdownLimit), p.cmd.Process.Kill())
	}
}
