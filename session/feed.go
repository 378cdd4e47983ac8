package session

import (
	"strings"
	"sync"
)

// feed is what a run has shown so far. The run only appends, and each reader keeps its own place,
// so a slow or absent reader holds up nobody.
type feed struct {
	mu      sync.Mutex
	entries []Entry
	// draft is the reply that the model is writing, until it is saved as an entry.
	draftID string
	draft   strings.Builder
	end     *End

	// Readers wait on these. Each is made when first waited on, and closed by the next change.
	onText, onEntry chan struct{}
}

func (f *feed) write(id, delta string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.draftID = id
	f.draft.WriteString(delta)
	wake(&f.onText)
}

func (f *feed) add(entries []Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.entries = append(f.entries, entries...)
	f.draftID = ""
	f.draft.Reset()
	if len(entries) > 0 {
		wake(&f.onEntry)
	}
}

func (f *feed) finish(end *End) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.end = end
	wake(&f.onEntry)
}

// since returns what follows the first entries, and the channels that tell of more.
func (f *feed) since(entries int) (update Update, onText, onEntry <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	update = Update{Entries: f.entries[entries:len(f.entries):len(f.entries)], Draft: Draft{f.draftID, f.draft.String()}, End: f.end}
	return update, await(&f.onText), await(&f.onEntry)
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
