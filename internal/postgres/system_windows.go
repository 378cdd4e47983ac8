package postgres

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// account is who Postgres runs as: here, always the user who runs Sayso.
type account struct{}

func chooseAccount(context.Context, binaries) (account, error) {
	if windows.GetCurrentProcessToken().IsElevated() {
		return account{}, errors.New("it cannot run as an administrator; run Sayso from an ordinary terminal, or set DATABASE_URL")
	}
	return account{}, nil
}

// job is a Windows job object. It kills its processes when its only handle closes, which happens when Sayso exits.
var job = sync.OnceValues(func() (windows.Handle, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return handle, err
})

func (account) start(cmd *exec.Cmd) error {
	handle, err := job()
	if err != nil {
		return err
	}
	// Without our console, Postgres does not get Ctrl-C, so Sayso can finish its runs first.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assigned = windows.AssignProcessToJobObject(handle, windows.Handle(process))
	})
	if err := errors.Join(err, assigned); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

// interrupt asks for Postgres's fast shutdown, which only pg_ctl can signal here.
func interrupt(cmd *exec.Cmd) error {
	beside := binaries{dir: filepath.Dir(cmd.Path)}
	return beside.command("pg_ctl", "kill", "INT", strconv.Itoa(cmd.Process.Pid)).Run()
}

// Windows needs none of these: Postgres checks no file's owner, the job leaves
// no orphan, and Postgres does not mistake a reused pid for one of its own.

func checkOwner(string) error                        { return nil }
func (account) own(string) error                     { return nil }
func (folder) markRunning(*exec.Cmd) (func(), error) { return func() {}, nil }
func (*Server) stopOrphan(context.Context) error     { return nil }
