package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"
)

const startLimit = time.Minute

// announcement is the line with which a server says where it listens.
var announcement = regexp.MustCompile(`^(?:Sayso|Relay): (http://127\.0\.0\.1:\d+)$`)

// process is a server that runs as a child, so that its CPU time is its own.
type process struct {
	pid  int
	url  string
	stop func()
}

// startProcess returns once the server listens. It gets env and nothing else, so that no
// real provider, database or proxy of the caller's can come into a run.
func startProcess(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = env, os.Stderr, endWithParent()
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("%w; run `make bench` in the root of the repository", err)
	}
	stop := func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	}

	defer time.AfterFunc(startLimit, cancel).Stop()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := announcement.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(os.Stderr, output) }()
			return &process{pid: cmd.Process.Pid, url: match[1], stop: stop}, nil
		}
	}
	stop()
	return nil, fmt.Errorf("%s ended, or did not listen within %s", cmd, startLimit)
}
