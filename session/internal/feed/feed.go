// Package feed carries what a run shows to the clients that follow it.
//
// A run appends to its Feed, and each client reads that through a Stream of its own. A client on another
// node has no feed to read, so it waits in Watchers for the thread to be saved.
package feed

import (
	"slices"
	"strings"
	"sync"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Feed is what one run has shown so far. The run only appends, and each reader keeps its own place,
// so a slow or absent reader holds up nobody. The zero value is an empty feed.
type Feed struct {
	mu      sync.Mutex
	entries []thread.Entry
	// draft is the reply that the model is writing, until it is saved as an entry.
	draftID       string
	draftAudience content.Audience
	draft         strings.Builder
	end           *End
	// lost means that the feed relayed a run on another node, and can no longer do so.
	lost bool
	// Readers wait on these channels. Each is made when it is first waited on, and closed by the next change.
	onText, onEntry chan struct{}
}

// Write adds to the draft of the reply with this id.
func (f *Feed) Write(id, delta string, audience content.Audience) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.draftID, f.draftAudience = id, audience
	f.draft.WriteString(delta)
	wake(&f.onText)
}

// Add appends entries that have been saved. They replace any draft.
func (f *Feed) Add(entries []thread.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.entries = append(f.entries, entries...)
	f.draftID = ""
	f.draft.Reset()
	if len(entries) > 0 {
		wake(&f.onEntry)
	}
}

// Finish tells the readers how the run ended.
func (f *Feed) Finish(end *End) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.end = end
	wake(&f.onEntry)
}

// Lose tells the readers that the run goes on at another node, and that this one can no longer follow it.
func (f *Feed) Lose() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lost = true
	wake(&f.onEntry)
}

var errLost = fault.New(fault.Unavailable, "run_elsewhere", "The run goes on at another node, which this one can no longer follow. Send the request again.")

// since returns all but the first entries, and the channels that are closed when there is more.
func (f *Feed) since(entries int) (update Update, onText, onEntry <-chan struct{}, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lost {
		return Update{}, nil, nil, errLost
	}
	update = Update{Entries: slices.Clip(f.entries[entries:]), Draft: Draft{f.draftID, f.draft.String(), f.draftAudience}, End: f.end}
	return update, await(&f.onText), await(&f.onEntry), nil
}

func await(signal *chan struct{}) <-chan struct{} {
	if *signal == nil {
		*signal = make(chan struct{})
	}
	return *signal
}

func wake(signal *chan struct{}) {
	if *signal != nil {
		close(*signal)
		*signal = nil
	}
}
