package postgres

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	t.Parallel()
}

func wantOwner(t *testing.T, path string, uid int) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	if owner(info) != uid {
		t.Errorf("%s belongs to uid %d, want %d", path, owner(info), uid)
	}
}

func TestAnOrdinaryUser(t *testing.T) {
	needRoot(t)
	home := shortTempDir(t)
	dataDir, program := filepath.Join(home, "data"), filepath.Join(home, "sayso")
	check(t, exec.CommandContext(t.Context(), "install", childCommand(t, dataDir).Path, program).Run())
	check(t, os.Chown(home, nobody, nobody))
	startAsUser := func() child {
		cmd := childCommand(t, dataDir)
		cmd.Path, cmd.Dir = program, home
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME=")
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		return startChild(t, cmd)
	}

	first := startAsUser()
	storeNote(t, first.url(t))
	first.kill(t)
	awaitNoPostgres(t, dataDir)

	_, err := Start(t.Context(), Options{DataDir: dataDir})
	wantError(t, err, "belongs to another user")

	second := startAsUser()
	wantNote(t, second.url(t))
	second.stop(t)
}

func TestRootMovesBetweenItsTwoAccounts(t *testing.T) {
	needRoot(t)
	dir := shortTempDir(t)
	options := Options{DataDir: dir, Disposable: true}
	first := mustStart(t, options)
	storeNote(t, first.URL())
	check(t, first.Stop())
	if first.account != capableNobody || renamedRoot.try(t.Context(), first.binaries) != nil {
		t.Skip("this system allows only one")
	}
	wantOwner(t, first.folder.cluster(), nobody)

	second := startChild(t, childCommand(t, dir), unix.CAP_SETPCAP)
	wantNote(t, second.url(t))
	wantOwner(t, first.folder.cluster(), 0)
	second.kill(t)
	awaitNoPostgres(t, dir)

	wantNote(t, mustStart(t, options).URL())
	wantPrivate(t, dir, string(first.folder))
}

func TestRootWithFewCapabilities(t *testing.T) {
	needRoot(t)
	for name, without := range map[string][]uintptr{
		// Root needs CAP_SETFCAP to map itself into a user namespace.
		"no user namespaces": {unix.CAP_SETFCAP, unix.CAP_SYS_ADMIN, unix.CAP_DAC_READ_SEARCH},
		"no other users":     {unix.CAP_CHOWN},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, err := systemSource().find(t.Context(), noCluster, t.Output())
			check(t, err)
			if errors.Join(capableNobody.try(t.Context(), found), renamedRoot.try(t.Context(), found)) != nil {
				t.Skip("this system has too little to take away")
			}
			sayso := startChild(t, childCommand(t, t.TempDir()), without...)
			storeNote(t, sayso.url(t))
			sayso.stop(t)
		})
	}
	t.Run("neither", func(t *testing.T) {
		t.Parallel()
		sayso := startChild(t, childCommand(t, t.TempDir()), unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_SETFCAP)
		wantError(t, errors.New(sayso.said), "run Sayso as an ordinary user")
	})
}
