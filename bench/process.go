package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"
)

const (
	startLimit = time.Minute
	stopLimit  = 10 * time.Second
)

// announcement is a line with which a server says where it listens.
var announcement = regexp.MustCompile(`^(Sayso|Relay|Metrics): (http://127\.0\.0\.1:\d+)`)

// process is a server that runs as a child, so that its CPU time is its own.
type process struct {
	pid int
	// privateURL is empty unless it has a listener for metrics and profiles.
	url, privateURL string
	// stop may be called more than once.
	stop func()
}

// startProcess returns once the server listens, and it runs until it is stopped. It gets env and
// nothing else, so that no real provider, database or proxy of the caller's can come into a run.
func startProcess(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	cmd := exec.CommandContext(life, program, args...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = env, os.Stderr, endWithParent()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, stopLimit
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("%w; run `make bench` in the root of the repository", err)
	}
	p := &process{pid: cmd.Process.Pid, stop: sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // It was told to end.
	})}

	defer time.AfterFunc(startLimit, cancel).Stop()
	defer context.AfterFunc(ctx, cancel)()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		switch match := announcement.FindStringSubmatch(lines.Text()); {
		case match == nil:
		case match[1] == "Metrics":
			p.privateURL = match[2]
		default:
			go func() { _, _ = io.Copy(os.Stderr, output) }()
			p.url = match[2]
			return p, nil
		}
	}
	p.stop()
	return nil, fmt.Errorf("%s ended, or did not listen within %s", cmd, startLimit)
}
