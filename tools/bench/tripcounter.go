package main

import (
	"io"
	"log"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// tripCounter is a proxy on the Postgres wire. It counts a round trip whenever Postgres
// begins to answer what a client has sent, however many statements that held.
type tripCounter struct {
	url   string
	trips atomic.Int64
	stop  func()
}

func startTripCounter(databaseURL string) (*tripCounter, error) {
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	proxied, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	// Postgres trusts whoever reaches it, so the proxy's socket is as private as its own.
	dir, err := os.MkdirTemp("", "sayso-bench-")
	if err != nil {
		return nil, err
	}
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("unix", filepath.Join(dir, filepath.Base(address)))
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	query := proxied.Query()
	query.Set("host", dir)
	proxied.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")

	counter := &tripCounter{url: proxied.String(), stop: func() {
		_ = listener.Close()
		_ = os.RemoveAll(dir)
	}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go counter.forward(client, network, address)
		}
	}()
	return counter, nil
}

func (c *tripCounter) forward(client net.Conn, network, address string) {
	defer client.Close()
	server, err := net.Dial(network, address)
	if err != nil {
		log.Println("The proxy cannot reach Postgres:", err)
		return
	}
	var asked atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, io.TeeReader(client, onWrite(func() { asked.Store(true) })))
	}()
	_, _ = io.Copy(client, io.TeeReader(server, onWrite(func() {
		if asked.Swap(false) {
			c.trips.Add(1)
		}
	})))
}

type onWrite func()

func (f onWrite) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}
