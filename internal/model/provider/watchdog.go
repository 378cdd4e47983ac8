package provider

import (
	"sync"
	"time"
)

// watchdog calls a function once a moving deadline has passed. Every event postpones
// the deadline, so that must be cheap: it does not touch the timer, which checks again when it fires.
type watchdog struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	stopped  bool
}

func startWatchdog(limit time.Duration, expire func()) *watchdog {
	w := &watchdog{deadline: time.Now().Add(limit)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(limit, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if left := time.Until(w.deadline); left <= 0 {
			expire()
		} else if !w.stopped {
			w.timer.Reset(left)
		}
	})
	return w
}

// allow moves the deadline to limit from now.
func (w *watchdog) allow(limit time.Duration) {
	deadline := time.Now().Add(limit)
	w.mu.Lock()
	defer w.mu.Unlock()
	if deadline.Before(w.deadline) {
		w.timer.Reset(limit)
	}
	w.deadline = deadline
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.timer.Stop()
}
