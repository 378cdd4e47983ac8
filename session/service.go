// Package session runs conversations: threads, runs, the gate and cards. It knows no wire format.
//
// Every change to a thread is worked out in memory and then saved in one transaction, which holds
// only if neither the thread nor the app has changed since they were read. Nothing reaches a model,
// a backend or a client before the state that allows it is saved.
package session

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
)

const (
	cardLifetime = 10 * time.Minute
	// routineCardLifetime gives a person who was not there time to come back.
	routineCardLifetime = 3 * 24 * time.Hour
	sessionIdleLimit    = 30 * time.Minute
	runTimeLimit        = 5 * time.Minute
	maxModelRequests    = 20
	leaseLifetime       = 25 * time.Second
	queryTimeLimit      = 15 * time.Second
)

var tracer = otel.Tracer("github.com/sayso-dev/sayso/session")

// Config is what a Service stands on.
type Config struct {
	DB   *store.DB
	Apps *apps.Service
	// Client delivers calls to URLs set on apps, so it must be guarded.
	Client *http.Client
	// TurnsPerMinute limits each user, over all nodes. 0 is no limit.
	TurnsPerMinute int32
	// RunsPerApp limits each app's runs at once on this node. 0 is no limit.
	RunsPerApp int
	// HistoryTokens is roughly how much of a thread the model is sent.
	HistoryTokens int
	// Observe, if set, is told of what each save has counted.
	Observe func(app string, samples []usage.Sample)
	Now     func() time.Time
	Log     *slog.Logger
}

// Service is one node's way in to every thread.
type Service struct {
	config Config

	mu     sync.Mutex
	runs   map[int64]*run
	shares map[string]*share

	watchers watchers
	// draining is closed when the node begins to stop.
	draining chan struct{}
	// Drain starts no more routines, and sends away the clients that only wait for other nodes, so that neither holds a shutdown up.
	Drain func()

	running     sync.WaitGroup
	stopKeeping context.CancelFunc
}

// New starts a service. Close ends it.
func New(config Config) *Service {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Service{config: config, runs: map[int64]*run{}, shares: map[string]*share{}, stopKeeping: cancel}
	s.watchers.all, s.draining = map[*watcher]bool{}, make(chan struct{})
	s.Drain = sync.OnceFunc(func() { close(s.draining) })
	go s.every(ctx, keepInterval, s.keep, "leases could not be renewed")
	go s.every(ctx, pollInterval, s.wakeWatchers, "threads could not be watched")
	return s
}

func (s *Service) isDraining() bool {
	select {
	case <-s.draining:
		return true
	default:
		return false
	}
}

// Close lets this node's runs finish until ctx ends, then halts the rest and waits for them to be
// saved. A delivery under way is never cut short. No input may be accepted meanwhile.
func (s *Service) Close(ctx context.Context) {
	s.Drain()
	defer s.stopKeeping()
	defer context.AfterFunc(ctx, func() {
		for _, r := range s.localRuns() {
			s.config.Log.Warn("a run is cut short, since the node is stopping", "conversation", r.threadID)
			r.halt(errShuttingDown)
		}
	})()
	s.running.Wait()
}
