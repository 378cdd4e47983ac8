//go:build unix && !linux

package postgres

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// account is who Postgres runs as: here, always the user who runs Sayso.
type account struct{}

func chooseAccount(context.Context, binaries) (account, error) {
	if os.Geteuid() == 0 {
		return account{}, errors.New("it cannot run as root on this system; run Sayso without sudo, or set DATABASE_URL")
	}
	return account{}, nil
}

// start cannot tie Postgres's life to ours here; clearRemains stops an orphan.
func (account) start(cmd *exec.Cmd) error {
	// In its own group the terminal's Ctrl-C misses it, so Sayso can drain first.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}

func (account) own(string) error { return nil }
