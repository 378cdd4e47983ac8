package session

import (
	"context"
	"slices"

	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/session/internal/storage"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// read reads a thread for a request, and counts that against the limits of whoever sent it.
func (s *Service) read(ctx context.Context, purpose admission.Purpose, at storage.Address, what storage.Reading) (t *thread.Thread, err error) {
	err = admission.Read(ctx, purpose, func() (bytes int, changed bool, err error) {
		if t, err = s.threads.Read(ctx, at, what); err != nil {
			return 0, false, err
		}
		return t.Bytes, what.Start != nil && t.Run == what.Start.Run, nil
	})
	return t, err
}

// latestPageIf returns the latest page of a thread, or nil for its recent messages.
func latestPageIf(wanted bool) *storage.Page {
	if wanted {
		return &storage.Page{}
	}
	return nil
}

// expected returns those of a thread's entries that the client should have. A snapshot is one page, so in
// a larger thread a client is not missing what lies before the first entry that it holds.
func (in Input) expected(t *thread.Thread) []Entry {
	entries := t.Entries()
	if !t.ExceedsPage {
		return entries
	}
	first := slices.IndexFunc(entries, func(entry Entry) bool { return !in.lacks(entry) })
	if holdsOnlyItsInput := first >= len(entries)-len(in.Messages); first < 0 || holdsOnlyItsInput {
		return entries
	}
	return entries[first:]
}
