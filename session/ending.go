package session

import (
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/session/internal/storage"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Ending is how the turn that began a thread has gone, for a caller that runs turns while nobody watches.
type Ending struct {
	// Busy means that it has not ended yet.
	Busy bool
	// Failure is the code of whatever cut it short. It is empty if the turn finished, or if its person has taken
	// over: they were shown a card, wrote in the thread, or deleted it.
	Failure string
	// OnlyRead means that it made no call above the low tier, so that doing it all again does no harm.
	OnlyRead bool
}

// Ending returns how the first turn of one of the caller's threads has gone.
func (s *Service) Ending(ctx context.Context, caller Caller, key string) (Ending, error) {
	at := caller.address(key)
	t, err := s.openUnderLatestApp(ctx, &at, storage.Reading{})
	if errors.Is(err, errNoThread) {
		return Ending{}, nil
	} else if err != nil {
		return Ending{}, err
	}
	if t.Turn.Start > 0 || t.FindCall((*thread.Call).HasCard) != nil {
		return Ending{}, nil
	}
	write := t.FindCall(func(c *thread.Call) bool { return c.Started() && !c.Reads })
	return Ending{Busy: t.Busy(), Failure: t.Turn.EndedBy, OnlyRead: write == nil}, nil
}

// releaseOpening gives back what a built-in claimed to begin a turn that has now failed, so that the turn is due again.
func (s *Service) releaseOpening(at storage.Address, t *thread.Thread) {
	if opener := s.config.Builtins.Opens(t.Turn.Origin); opener != nil {
		atStart := &builtin.Env{App: at.App, User: at.User, TimeZone: t.Turn.Page.TimeZone, Now: t.Turn.StartedAt}
		t.Writes = append(t.Writes, opener.Opening.Release(atStart))
	}
}
