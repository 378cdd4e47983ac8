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

// start cannot make Postgres end with this process on these systems. stopOrphan stops one that is left running.
func (account) start(cmd *exec.Cmd) error {
	// In a process group of its own, Postgres does not get the terminal's Ctrl-C, so Sayso can finish its runs first.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}

func (account) own(string) error { return nil }
