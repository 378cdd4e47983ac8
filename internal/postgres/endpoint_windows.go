package postgres

import (
	"crypto/rand"
	"net"
	"net/url"
	"os"
)

const loopback = "127.0.0.1"

// endpoint is a loopback port, guarded by a random password kept in the data folder.
type endpoint struct{ port, password, passwordFile string }

func openEndpoint(f folder) (endpoint, error) {
	passwordFile := f.path("password")
	if !exists(f.cluster()) {
		if err := os.WriteFile(passwordFile, []byte(rand.Text()), 0o600); err != nil {
			return endpoint{}, err
		}
	}
	password, err := os.ReadFile(passwordFile)
	if err != nil {
		return endpoint{}, err
	}
	free, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return endpoint{}, err
	}
	defer func() { _ = free.Close() }()
	_, port, err := net.SplitHostPort(free.Addr().String())
	return endpoint{port, string(password), passwordFile}, err
}

func (e endpoint) initdbArgs() []string {
	return []string{"--auth=scram-sha-256", "--pwfile=" + e.passwordFile}
}

func (e endpoint) settings() []string {
	return []string{"--listen_addresses=" + loopback, "--port=" + e.port, "--unix_socket_directories="}
}

func (e endpoint) url(database string) string {
	return connectionURL(url.UserPassword(superuser, e.password), loopback, e.port, database)
}

func (endpoint) close() error { return nil }
