package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// nobody is the id of the user "nobody". initdb needs a user that has a name, and every Linux has this one.
	nobody = 65534
	// noSetuidFixup is SECBIT_NO_SETUID_FIXUP of capabilities(7).
	noSetuidFixup = 1 << 2
)

// account is the user that Postgres runs as. Postgres refuses to run as root, and no other user can enter root's
// home. So when Sayso runs as root it uses one of two workarounds, neither of which changes the permissions of any
// folder.
type account int

const (
	// sameUser is the user who runs Sayso, if that is not root.
	sameUser account = iota
	// capableNobody is the user nobody, with root's capability to pass through folders. It needs only the capabilities
	// that containers get by default.
	capableNobody
	// renamedRoot is root without capabilities, in a user namespace that calls it nobody.
	renamedRoot
)

func chooseAccount(ctx context.Context, b binaries) (account, error) {
	if os.Geteuid() != 0 {
		return sameUser, nil
	}
	capable := capableNobody.try(ctx, b)
	if capable == nil {
		return capableNobody, nil
	}
	renamed := renamedRoot.try(ctx, b)
	if renamed == nil {
		return renamedRoot, nil
	}
	return 0, fmt.Errorf("it cannot run as root, and this system allows neither another user (%w) nor a user namespace (%w); run Sayso as an ordinary user, or set DATABASE_URL", capable, renamed)
}

func (a account) try(ctx context.Context, b binaries) error {
	probe, err := spawn(b.command("postgres", "--version"), a)
	if err != nil {
		return err
	}
	return probe.wait(ctx)
}

// start must be called on a thread of its own.
func (a account) start(cmd *exec.Cmd) error {
	// In a process group of its own, Postgres does not get the terminal's Ctrl-C, so Sayso can finish its runs first.
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
	switch a {
	case sameUser:
	case capableNobody:
		if err := checkCapabilities(); err != nil {
			return err
		}
		// Postgres finds its own programs with access(2), which ignores the capability unless this bit is set.
		if err := unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0); err != nil {
			return os.NewSyscallError("prctl", err)
		}
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		attributes.AmbientCaps = []uintptr{unix.CAP_DAC_OVERRIDE}
	case renamedRoot:
		attributes.Cloneflags = syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
	}
	cmd.SysProcAttr = attributes
	return cmd.Start()
}

// checkCapabilities checks at the start that root may do two things that are needed later: give the cluster to
// another user, and stop that user's Postgres.
func checkCapabilities() error {
	const needed = 1<<unix.CAP_CHOWN | 1<<unix.CAP_KILL
	var sets [2]unix.CapUserData
	if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	if sets[0].Effective&needed != needed {
		return errors.New("CAP_CHOWN or CAP_KILL is missing")
	}
	return nil
}

// own gives a cluster to the account, as Postgres demands. It is needed after
// root has copied one back from a backup, too.
func (a account) own(cluster string) error {
	if a == sameUser {
		return nil
	}
	id := 0
	if a == capableNobody {
		id = nobody
	}
	root, err := os.OpenRoot(cluster)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil || owner(info) == id {
			return err
		}
		return root.Lchown(path, id, id)
	})
}
