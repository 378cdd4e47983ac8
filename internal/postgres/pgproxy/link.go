package pgproxy

import (
	"context"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

const bufferSize = 64 << 10

// link is one client's connection, and the connection to Postgres that goes with it.
type link struct {
	*Proxy
	client, server net.Conn
	madeIn         int64
	// replyFault is the Fault that awaits the next reply.
	replyFault atomic.Int64
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	l := &link{Proxy: p, client: client, madeIn: p.era.Load()}
	l.awaitPassage()
	target := p.target.Load()
	network, address := pgconn.NetworkAddress(target.Host, target.Port)
	var err error
	if l.server, err = new(net.Dialer).DialContext(p.open, network, address); err != nil {
		return
	}
	defer context.AfterFunc(p.open, l.sever)()
	go l.pump(l.server, l.passReply)
	l.pump(l.client, l.passRequest)
}

func (l *link) sever() {
	_ = l.client.Close()
	_ = l.server.Close()
}

// awaitPassage returns when the network would carry the link's next packet, or the proxy is closed.
func (l *link) awaitPassage() {
	if healed := l.partition(); healed != nil {
		select {
		case <-healed:
		case <-l.open.Done():
		}
	}
	if l.era.Load() != l.madeIn {
		<-l.open.Done()
	}
}

// pump passes on what one end sends, until that end closes or pass returns false.
func (l *link) pump(from net.Conn, pass func([]byte) bool) {
	defer l.sever()
	buffer := make([]byte, bufferSize)
	for {
		n, err := from.Read(buffer)
		l.awaitPassage()
		if err != nil || !pass(buffer[:n]) {
			return
		}
	}
}

func (l *link) passRequest(request []byte) bool {
	fault := (*l.choose.Load())(request)
	l.replyFault.Store(int64(fault))
	if fault == PartitionMidway {
		cut := len(request) - syncLength
		l.Partition()
		send(l.server, request[:cut])
		l.awaitPassage()
		request = request[cut:]
	}
	return fault != Refuse && send(l.server, request)
}

func (l *link) passReply(reply []byte) bool {
	fault := Fault(l.replyFault.Swap(int64(None)))
	if fault == PartitionAfter {
		l.Partition()
		l.awaitPassage()
	}
	return fault != DropReply && send(l.client, reply)
}

func send(to net.Conn, data []byte) bool {
	_, err := to.Write(data)
	return err == nil
}
