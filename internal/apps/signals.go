package apps

import (
	"context"
	"sync"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
)

// signalInterval is how often a node records one check of one app, so that bad requests cannot flood Postgres.
const signalInterval = 3 * time.Second

// Check is one step in setting an app up, which Sayso can see succeed or fail.
type Check string

// The checks, in the order in which an app usually passes them.
const (
	RegistryPublished Check = "registry"
	TokenVerified     Check = "token"
	WidgetLoaded      Check = "widget"
	ModelAnswered     Check = "model"
	CallDelivered     Check = "call"
)

// Signal is how a check last went. A time is zero if that never happened.
type Signal struct {
	PassedAt time.Time `json:"passedAt,omitzero"`
	FailedAt time.Time `json:"failedAt,omitzero"`
	Failure  string    `json:"failure,omitempty"`
}

type signalKey struct {
	app   string
	check Check
}

// noted is what this node last recorded of a check.
type noted struct {
	sync.Mutex
	passed   bool
	failedAt time.Time
}

// Note records how a check went, with an empty failure for a pass. A pass that follows a pass costs nothing.
func (s *Service) Note(ctx context.Context, app string, check Check, failure string) {
	stored, ok := s.noted.Load(signalKey{app, check})
	if !ok {
		stored, _ = s.noted.LoadOrStore(signalKey{app, check}, &noted{})
	}
	last, now := stored.(*noted), s.Now()
	last.Lock()
	due := failure == "" && !last.passed || failure != "" && now.Sub(last.failedAt) >= signalInterval
	if due {
		if last.passed = failure == ""; !last.passed {
			last.failedAt = now
		}
	}
	last.Unlock()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signalInterval)
	defer cancel()
	// A signal is only a hint for the person who sets the app up, so a request never fails for it.
	_ = s.DB.SignalSave(ctx, store.SignalSaveParams{AppID: app, Name: string(check), Passed: failure == "", At: now, Failure: store.Text(failure)})
}

// Signals returns how each check of an app last went.
func (s *Service) Signals(ctx context.Context, app string) (map[Check]Signal, error) {
	rows, err := s.DB.SignalList(ctx, app)
	signals := map[Check]Signal{}
	for _, row := range rows {
		signal := signals[Check(row.Name)]
		if row.Passed {
			signal.PassedAt = row.At
		} else {
			signal.FailedAt, signal.Failure = row.At, row.Failure
		}
		signals[Check(row.Name)] = signal
	}
	return signals, err
}
