package admission

import (
	"context"

	"github.com/sayso-dev/sayso/internal/fault"
)

// Purpose says why a thread is read, which decides whether the reading may be refused.
type Purpose int

// The purposes of a reading.
const (
	// ToSend is for a reading that the client is sent. It counts as a sync, and as one more for each MiB.
	ToSend Purpose = iota
	// ToAct is for a reading that an input needs. Only its size counts.
	ToAct
	// ToFinish counts like ToAct, but is never refused. It is for stopping work, and for an input that has been stored.
	ToFinish
)

// Read waits until the user has few other readings under way, and then calls read. That returns how many
// bytes it has read, and whether it has changed something, after which the request can no longer be refused.
func Read(ctx context.Context, purpose Purpose, read func() (bytes int, changed bool, err error)) error {
	var reads chan struct{}
	_ = withTicket(ctx, func(t *ticket) error {
		if t.sender != nil {
			reads = t.sender.reads
		}
		return nil
	})
	if reads == nil {
		_, _, err := read()
		return err
	}
	select {
	case reads <- struct{}{}:
		defer func() { <-reads }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := withTicket(ctx, func(t *ticket) error { return t.beginRead(purpose) }); err != nil {
		return err
	}
	bytes, changed, err := read()
	if err != nil {
		return err
	}
	return withTicket(ctx, func(t *ticket) error {
		t.useSyncs(float64(bytes) / bytesPerSync)
		return t.resize(t.body, max(t.answer, bytes), purpose != ToFinish && !changed)
	})
}

func (t *ticket) beginRead(purpose Purpose) error {
	c := t.controller
	if t.sender == nil || t.hasActed || purpose == ToFinish {
		return nil
	}
	// Requests that could not be refused may have taken the user past their share. Then nothing more begins.
	if share := c.limits.Bytes / userShare; share > 0 && t.sender.bytes-t.counted > share {
		return errHoldsTooMuch(share)
	}
	rate := c.limits.SyncsPerMinute
	if rate == 0 {
		return nil
	}
	c.drain(t.sender, c.now())
	// Syncs stop a little sooner than inputs do, so a page that syncs in a loop does not silence its user.
	most := float64(rate) + 1
	if purpose == ToSend {
		most = float64(rate) - 0.5
	}
	if t.sender.syncsUsed > most {
		return fault.New(fault.RateLimited, "rate_limited",
			"You can load a conversation %d times a minute, and a large one less often. Wait a moment and try again.", rate)
	}
	if purpose == ToSend {
		t.useSyncs(1)
	}
	return nil
}

func (t *ticket) useSyncs(count float64) {
	if c := t.controller; c.limits.SyncsPerMinute > 0 && t.sender != nil {
		c.drain(t.sender, c.now())
		t.sender.syncsUsed += count
	}
}
