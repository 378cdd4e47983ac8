// Package pgproxy stands between a node and Postgres on loopback, and fails as a network does. It is for tests and the chaos run.
package pgproxy

import (
	"context"
	"net"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// Fault is what becomes of one request.
type Fault int

const (
	// None passes the request and its reply on.
	None Fault = iota
	// DropReply lets Postgres carry the request out, and breaks the connection in place of the reply.
	DropReply
	// Refuse breaks the connection before Postgres has the request.
	Refuse
	// PartitionAfter lets Postgres carry the request out, and begins a partition before the reply.
	PartitionAfter
	// PartitionMidway begins a partition when Postgres has all of the request but the message that would commit it.
	PartitionMidway
)

// syncLength is the length of Sync, the message that ends a request.
const syncLength = 5

// Proxy is safe for concurrent use.
type Proxy struct {
	// URL names the database through the proxy.
	URL string

	listener net.Listener
	open     context.Context
	close    context.CancelFunc
	target   atomic.Pointer[pgconn.Config]
	choose   atomic.Pointer[func(request []byte) Fault]
	// era counts the freezes. A connection that was made in an earlier era is frozen.
	era atomic.Int64

	mu sync.Mutex
	// healed is nil unless there is a partition, and is closed when that ends.
	healed chan struct{}
}

// Start listens on a free port.
func Start(ctx context.Context, databaseURL string) (*Proxy, error) {
	p := &Proxy{}
	if err := p.Redirect(databaseURL); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	target := p.target.Load()
	address := url.URL{Scheme: "postgres", User: url.UserPassword(target.User, target.Password), Host: listener.Addr().String(), Path: target.Database, RawQuery: "sslmode=disable"}
	p.URL, p.listener = address.String(), listener
	p.open, p.close = context.WithCancel(context.WithoutCancel(ctx))
	p.Inject(nil)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

// Close breaks every connection.
func (p *Proxy) Close() {
	p.close()
	_ = p.listener.Close()
}

// Redirect sends new connections to another server.
func (p *Proxy) Redirect(databaseURL string) error {
	target, err := pgconn.ParseConfig(databaseURL)
	if err == nil {
		p.target.Store(target)
	}
	return err
}

// Inject has choose decide what becomes of each request. Nil ends that.
func (p *Proxy) Inject(choose func(request []byte) Fault) {
	if choose == nil {
		choose = func([]byte) Fault { return None }
	}
	p.choose.Store(&choose)
}

// Freeze silences the connections that are open, for good, and tells neither end. New ones work.
func (p *Proxy) Freeze() { p.era.Add(1) }

// Partition holds back everything in both directions, even that a connection was closed, until Heal delivers it.
func (p *Proxy) Partition() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.healed == nil {
		p.healed = make(chan struct{})
	}
}

// Partitioned reports whether there is a partition.
func (p *Proxy) Partitioned() bool { return p.partition() != nil }

// Heal ends a partition.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.healed != nil {
		close(p.healed)
		p.healed = nil
	}
}

func (p *Proxy) partition() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.healed
}
