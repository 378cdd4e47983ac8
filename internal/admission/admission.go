// Package admission bounds the work that one user, and one app, can have under way on a node.
//
// [Controller.Serve] gives each request a ticket, which travels in its context. The code that learns who sent the
// request calls [Enter] or [EnterStaff]. From then on the request's body, and whatever is read to answer it, count
// against the sender's limits. Work that has no ticket, such as a routine, passes every function here untouched.
package admission

import (
	"sync"
	"time"
)

const (
	// BodyTime is how long a client may take to send a request's body.
	BodyTime = time.Minute
	// WriteTime is what a server sets Limits.WriteTime to.
	WriteTime = 30 * time.Second

	// A user may hold an eighth of the node's memory for requests, and an app half.
	userShare, appShare = 8, 2
	// freeBytes of each request are not counted. So an ordinary turn is never refused because large requests have used
	// up its app's share. The number of requests bounds those.
	freeBytes = 256 << 10
	// requestsPerApp is twice what the default number of runs needs.
	requestsPerApp = 20_000
	// readsAtOnce is how many threads are read for one user at a time. A thread's size is known only once it has been read.
	readsAtOnce = 2
	// bytesPerSync is how much reading counts as one sync.
	bytesPerSync = 1 << 20
)

// Limits are those of one node. In each, 0 is no limit.
type Limits struct {
	// RequestsPerUser bounds a user's open requests, together with the runs that outlive theirs.
	RequestsPerUser int
	// SyncsPerMinute is the rate at which a user may read threads.
	SyncsPerMinute int
	// Bytes bounds what all requests together hold in memory.
	Bytes int
	// WriteTime is how long a client may take to read the next piece of an answer.
	WriteTime time.Duration
}

// Controller keeps the accounts of one node.
type Controller struct {
	limits Limits
	now    func() time.Time

	// mu guards every account and ticket.
	mu      sync.Mutex
	node    account
	apps    map[string]*account
	senders map[senderID]*sender
	sweptAt time.Time
}

// New returns a controller with nothing under way.
func New(limits Limits, now func() time.Time) *Controller {
	return &Controller{limits: limits, now: now, apps: map[string]*account{}, senders: map[senderID]*sender{}}
}

// account is what is under way for a sender, an app or the node.
type account struct{ requests, bytes int }

type senderID struct {
	app, org, name string
	staff          bool
}

type sender struct {
	account
	reads chan struct{}
	// syncsUsed drains at the rate of syncs. It was last brought up to date at drainedAt.
	syncsUsed float64
	drainedAt time.Time
}

func (c *Controller) drain(s *sender, now time.Time) {
	elapsed := max(0, now.Sub(s.drainedAt).Minutes())
	s.syncsUsed, s.drainedAt = max(0, s.syncsUsed-elapsed*float64(c.limits.SyncsPerMinute)), now
}

// accountsOf returns the accounts of a sender and of its app, and opens them if need be.
func (c *Controller) accountsOf(id senderID) (*sender, *account) {
	c.sweep()
	s, app := c.senders[id], c.apps[id.app]
	if s == nil {
		s = &sender{reads: make(chan struct{}, readsAtOnce)}
		c.senders[id] = s
	}
	if app == nil {
		app = &account{}
		c.apps[id.app] = app
	}
	return s, app
}

// sweep forgets, once a minute, the accounts that have nothing to remember.
func (c *Controller) sweep() {
	now := c.now()
	if now.Sub(c.sweptAt) < time.Minute {
		return
	}
	c.sweptAt = now
	for id, s := range c.senders {
		if c.drain(s, now); s.requests == 0 && s.syncsUsed == 0 {
			delete(c.senders, id)
		}
	}
	for id, app := range c.apps {
		if app.requests == 0 {
			delete(c.apps, id)
		}
	}
}
