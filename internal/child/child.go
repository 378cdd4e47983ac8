// Package child runs a server as a child process, for the benchmarks and the chaos run.
package child

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"syscall"
	"time"
)

const startLimit = time.Minute

// announcement matches the line in which a server prints its address.
var announcement = regexp.MustCompile(`^(Sayso|Relay|Metrics): (http://127\.0\.0\.1:\d+)`)

// Process is a server that listens.
type Process struct {
	PID int
	// PrivateURL is empty unless it has a listener for metrics and profiles.
	URL, PrivateURL string

	cmd   *exec.Cmd
	kill  context.CancelFunc
	ended chan struct{}
	err   error
}

// Start runs a server and returns once it listens. The child inherits no variable but those in env, so that it
// cannot pick up the caller's real provider, database or proxy. It is killed when ctx ends.
func Start(ctx context.Context, env []string, log io.Writer, program string, args ...string) (*Process, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = env, log, endWithParent()
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, fmt.Errorf("%w; start this with make, in the root of the repository", err)
	}

	defer time.AfterFunc(startLimit, kill).Stop()
	p := &Process{PID: cmd.Process.Pid, cmd: cmd, kill: kill, ended: make(chan struct{})}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		switch match := announcement.FindStringSubmatch(lines.Text()); {
		case match == nil:
		case match[1] == "Metrics":
			p.PrivateURL = match[2]
		default:
			p.URL = match[2]
			go func() { _, _ = io.Copy(log, output) }()
			go func() {
				p.err = cmd.Wait()
				close(p.ended)
			}()
			return p, nil
		}
	}
	kill()
	_ = cmd.Wait() // It was killed.
	return nil, fmt.Errorf("%s ended, or did not listen within %s", cmd, startLimit)
}

// Kill ends the process as kill -9 does, and waits until it has gone.
func (p *Process) Kill() {
	p.kill()
	<-p.ended
}

// Terminate asks the process to stop.
func (p *Process) Terminate() error { return p.cmd.Process.Signal(syscall.SIGTERM) }

// Wait returns how the process ended.
func (p *Process) Wait() error {
	<-p.ended
	return p.err
}
