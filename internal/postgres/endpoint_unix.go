//go:build unix

package postgres

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	socketDirName = "sayso-socket"
	socketPort    = "5432" // Only part of the socket's name.
	socketName    = ".s.PGSQL." + socketPort
	// socketPathLimit is macOS's, the lowest, and counts the closing zero byte.
	socketPathLimit = 104
)

// endpoint is a Unix socket in a folder that only this user can enter, which
// is all the authentication that it needs.
type endpoint struct{ dir string }

// openEndpoint puts the socket in the data folder, or under /tmp if that path
// is too long or has a character that means something in a list of hosts.
func openEndpoint(f folder) (endpoint, error) {
	dir := f.path(socketDirName)
	if len(filepath.Join(dir, socketName)) < socketPathLimit && !strings.ContainsAny(dir, `,"`) {
		if err := os.RemoveAll(dir); err != nil {
			return endpoint{}, err
		}
		return endpoint{dir}, os.Mkdir(dir, 0o700)
	}
	dir, err := os.MkdirTemp("/tmp", socketDirName+"-") // $TMPDIR may be just as deep.
	if err != nil {
		return endpoint{}, fmt.Errorf("the data folder's path cannot hold a socket, nor can /tmp (%w); choose a shorter --data-dir", err)
	}
	return endpoint{dir}, nil
}

func (endpoint) initdbArgs() []string { return []string{"--auth-local=trust", "--auth-host=reject"} }

func (e endpoint) settings() []string {
	return []string{
		"--listen_addresses=",
		"--port=" + socketPort,
		`--unix_socket_directories="` + e.dir + `"`,
		"--unix_socket_permissions=0700",
	}
}

func (e endpoint) url(database string) string {
	return connectionURL(url.User(superuser), e.dir, socketPort, database)
}

func (e endpoint) close() error { return os.RemoveAll(e.dir) }
