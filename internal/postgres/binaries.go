package postgres

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
)

// oldestMajor is the oldest Postgres that a new cluster is made with.
const oldestMajor = 15

// installPatterns are where packages put Postgres without adding it to the PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",                          // Debian, Ubuntu
	"/usr/pgsql-*/bin",                                   // Red Hat
	"/usr/libexec/postgresql*",                           // Alpine
	"/usr/lib/postgresql*/bin",                           // SUSE
	"/usr/local/pgsql/bin",                               // built from source
	"/opt/homebrew/opt/postgresql*/bin",                  // Homebrew
	"/usr/local/opt/postgresql*/bin",                     // Homebrew on Intel
	"/opt/local/lib/postgresql*/bin",                     // MacPorts
	"/Applications/Postgres.app/Contents/Versions/*/bin", // Postgres.app
	`C:\Program Files\PostgreSQL\*\bin`,                  // the Windows installer
}

// inheritedVariables are all that Postgres sees of our environment: no PG*
// variable, no locale and none of Sayso's keys.
var inheritedVariables = []string{"PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC"}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// binaries is a folder that holds a working postgres and initdb.
type binaries struct {
	dir   string
	major int
}

// source is where binaries may come from.
type source struct {
	installed []string
	release   release
}

func systemSource() source {
	installed := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // Fails only on a malformed pattern.
		installed = append(installed, matches...)
	}
	return source{installed, pinnedRelease(runtime.GOOS + "/" + runtime.GOARCH)}
}

// find returns binaries of the given major version, or for noCluster the newest installed.
func (s source) find(ctx context.Context, major int, progress io.Writer) (binaries, error) {
	var fitting []binaries
	for _, dir := range s.installed {
		found, err := inspect(dir)
		if err != nil {
			continue
		}
		suitsNewCluster := major == noCluster && found.major >= oldestMajor
		if found.major == major || suitsNewCluster {
			fitting = append(fitting, found)
		}
	}
	if len(fitting) > 0 {
		return slices.MaxFunc(fitting, func(a, b binaries) int { return cmp.Compare(a.major, b.major) }), nil
	}
	if major != noCluster && major != releaseMajor {
		return binaries{}, fmt.Errorf("the data folder was made with Postgres %[1]d, which is not installed; install Postgres %[1]d or put its bin folder on the PATH (the data is untouched)", major)
	}
	const fix = "install Postgres %d, or set DATABASE_URL"
	dir, err := s.release.fetch(ctx, progress)
	if err != nil {
		return binaries{}, fmt.Errorf("%w; "+fix, err, releaseMajor)
	}
	found, err := inspect(filepath.Join(dir, "bin"))
	if err != nil {
		return binaries{}, fmt.Errorf("the download in %s does not run on this system (%w); "+fix, dir, err, releaseMajor)
	}
	return found, nil
}

func inspect(dir string) (binaries, error) {
	if !filepath.IsAbs(dir) {
		return binaries{}, exec.ErrDot
	}
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return binaries{}, err
	}
	found := binaries{dir: dir}
	output, err := found.command("postgres", "--version").CombinedOutput()
	if err != nil {
		return binaries{}, fmt.Errorf("%w: %q", err, output)
	}
	match := versionLine.FindSubmatch(output)
	if match == nil {
		return binaries{}, fmt.Errorf("no version in %q", output)
	}
	found.major, err = strconv.Atoi(string(match[1]))
	return found, err
}

func (b binaries) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(b.dir, program), args...) //nolint:gosec,noctx // The folder is the operator's, and a context would kill where we interrupt.
	cmd.Dir = b.dir
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range inheritedVariables {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}
