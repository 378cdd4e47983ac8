package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestPostgresStopsWithAKilledSayso(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sayso := startChild(t, childCommand(t, dir))
	storeNote(t, sayso.url(t))
	sayso.kill(t)
	awaitNoPostgres(t, dir)
	wantNote(t, mustStart(t, Options{DataDir: dir}).URL())
}

func TestCtrlCLeavesPostgresToSayso(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sayso := startChild(t, childCommand(t, dir))
	conn := connect(t, sayso.url(t))
	check(t, syscall.Kill(-sayso.Process.Pid, syscall.SIGINT))
	storeNote(t, sayso.url(t))
	check(t, conn.Ping(t.Context()))
	sayso.stop(t)
}

func TestAKilledPostgresComesBackAtTheSameURL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	noticed := make(chan struct{})
	server := mustStart(t, Options{DataDir: dir, Disposable: true, Progress: onProgress{"starting it again", func() { close(noticed) }}})
	storeNote(t, server.URL())
	signalPostmaster(t, dir, syscall.SIGKILL)
	<-noticed
	for {
		if conn, err := pgx.Connect(t.Context(), server.URL()); err == nil {
			check(t, conn.Close(t.Context()))
			break
		}
		check(t, pause(t.Context(), pollInterval))
	}
	wantNote(t, server.URL())
}

func TestStartAfterBothWereKilled(t *testing.T) {
	t.Parallel()
	for name, rewrite := range map[string]func(text, pid, otherPID string) string{
		"stale pid":  func(text, _, _ string) string { return text },
		"reused pid": func(text, pid, otherPID string) string { return strings.Replace(text, pid, otherPID, 1) },
		"empty file": func(_, _, _ string) string { return "" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := shortTempDir(t)
			sayso := startChild(t, childCommand(t, dir))
			storeNote(t, sayso.url(t))
			last := folderIn(dir).readPIDFile()
			check(t, sayso.Process.Signal(syscall.SIGSTOP)) // Or it would restart Postgres.
			signalPostmaster(t, dir, syscall.SIGKILL)
			sayso.kill(t)

			// Of Postgres's own user, which is when Postgres would take it for a postmaster.
			bystander := exec.CommandContext(t.Context(), "sleep", "600")
			if os.Geteuid() == 0 {
				bystander.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			}
			check(t, bystander.Start())
			for _, path := range []string{folderIn(dir).pidFile(), filepath.Join(last.socketDir, socketName+".lock")} {
				writeFile(t, path, rewrite(readFile(t, path), strconv.Itoa(last.pid), strconv.Itoa(bystander.Process.Pid)))
			}

			wantNote(t, mustStart(t, Options{DataDir: dir}).URL())
			check(t, bystander.Process.Kill())
			wantError(t, bystander.Wait(), "killed") // By us, and not interrupted earlier.
		})
	}
}

func TestStartStopsAnOrphan(t *testing.T) {
	t.Parallel()
	options := Options{DataDir: t.TempDir(), Disposable: true, Progress: new(strings.Builder)}
	folder, lock, err := claimFolder(options.DataDir)
	check(t, err)
	earlier := &Server{options: options, folder: folder}
	orphan, err := earlier.boot(t.Context(), systemSource())
	check(t, err)
	storeNote(t, earlier.URL())
	check(t, lock.Unlock())

	wantNote(t, mustStart(t, options).URL())
	check(t, orphan.wait(t.Context()))
}

func TestStartWaitsForAnOrphanThatIsShuttingDown(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sayso := startChild(t, childCommand(t, dir))
	storeNote(t, sayso.url(t))
	backend := int(connect(t, sayso.url(t)).PgConn().PID())
	check(t, syscall.Kill(backend, syscall.SIGSTOP)) // The shutdown has to wait for it.
	sayso.kill(t)

	resumed := false
	resume := func() { resumed = syscall.Kill(backend, syscall.SIGCONT) == nil }
	wantNote(t, mustStart(t, Options{DataDir: dir, Progress: onProgress{"left running", resume}}).URL())
	if !resumed {
		resume()
		t.Error("the start did not meet the orphan")
	}
}

func TestACopyOfARunningFolderLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	original := mustStart(t, Options{DataDir: t.TempDir(), Disposable: true})
	storeNote(t, original.URL())
	conn := connect(t, original.URL())
	dir := t.TempDir()
	copied := folderIn(dir).cluster()
	check(t, os.CopyFS(copied, os.DirFS(original.folder.cluster())))
	check(t, os.Chmod(copied, 0o700))

	wantNote(t, mustStart(t, Options{DataDir: dir, Disposable: true}).URL())
	check(t, conn.Ping(t.Context()))
	wantNote(t, original.URL())
}

func TestAPostgresStartedByHandIsLeftAlone(t *testing.T) {
	t.Parallel()
	options := Options{DataDir: t.TempDir(), Disposable: true}
	server := mustStart(t, options)
	check(t, server.Stop())
	own := endpoint{shortTempDir(t)}
	byHand, err := spawn(server.binaries.command("postgres", append(own.settings(), "-D", server.folder.cluster())...), server.account)
	check(t, err)
	defer func() { check(t, byHand.stop()) }()
	config, err := pgx.ParseConfig(own.url(database))
	check(t, err)
	check(t, awaitDatabase(t.Context(), byHand, config))

	_, err = Start(t.Context(), options)
	wantError(t, err, "already exists")
	storeNote(t, own.url(database))
}
