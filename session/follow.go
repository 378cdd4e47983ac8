package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sayso-dev/sayso/internal/store"
)

// pollInterval is how often a thread is read while a run on another node holds it.
const pollInterval = 200 * time.Millisecond

// follow serves an input with nothing new: the thread, then any run in progress, then any open card.
func (s *Service) follow(ctx context.Context, caller Caller, in Input) (*Stream, error) {
	var countPageLoad []store.Step
	if len(in.Buttons) == 0 && !in.Spoken {
		countPageLoad = append(countPageLoad, store.Exec(ctx, (*store.Queries).ThreadCountPageLoad, caller.threadID(in.Thread)))
	}
	t, err := s.read(ctx, caller, reading{key: in.Thread, whole: true, messageIDs: in.messageIDs()}, countPageLoad...)
	if err != nil {
		return nil, err
	}

	stream := &Stream{Snapshot: []Entry{}, feed: &feed{}, inSnapshot: map[string]bool{}}
	var open []Entry
	for _, entry := range t.entries() {
		if entry.unsettled {
			open = append(open, entry)
		} else {
			stream.Snapshot = append(stream.Snapshot, entry)
			stream.inSnapshot[entry.ID] = true
		}
	}
	if local := s.localRun(t.run); local != nil {
		stream.feed = &local.feed
		return stream, nil
	}
	if says := t.sayOfClosedCard(in); says != "" {
		stream.feed.add([]Entry{{Kind: AssistantEntry, ID: newID("msg_"), Text: says.in(cmp.Or(in.Page.Locale, t.Locale))}})
	}
	stream.feed.add(open)
	if t.busy() {
		go s.relay(ctx, caller, t, stream.feed)
	} else {
		stream.feed.finish(t.end())
	}
	return stream, nil
}

// sayOfClosedCard tells a person who agreed to a card that is closed why nothing happens now. It is not stored.
func (t *thread) sayOfClosedCard(in Input) sentence {
	for id, button := range in.Buttons {
		if button != Approve && len(t.newMessages(in)) == 0 {
			continue
		}
		switch c := t.findCall(func(c *call) bool { return c.hasCard() && c.Card.ID == id }); {
		case c == nil:
			return sayCardClosed
		case c.Status == waiting:
		case c.started():
			return sayCardAnswered
		case c.Status == expired:
			return sayCardExpired
		default:
			return sayCardClosed
		}
	}
	return ""
}

// relay feeds a client with what a run on another node saves. Text comes whole, when it is finished.
func (s *Service) relay(ctx context.Context, caller Caller, t *thread, to *feed) {
	sent, locale := map[string]bool{}, t.Locale
	unsent := func() (entries []Entry) {
		for _, entry := range t.entries() {
			if !sent[entry.ID] {
				sent[entry.ID], entries = true, append(entries, entry)
			}
		}
		return entries
	}
	unsent()
	for t.busy() {
		var err error
		if t, err = s.awaitChange(ctx, &caller, t); err != nil {
			to.finish(&End{Failure: errRunLost.in(locale)})
			return
		}
		to.add(unsent())
	}
	to.finish(t.end())
}

// awaitChange returns the whole thread once it has been written to, or its lease may have lapsed.
func (s *Service) awaitChange(ctx context.Context, caller *Caller, t *thread) (*thread, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
		stamp, err := s.config.DB.ThreadStamp(ctx, t.id)
		if err != nil {
			return nil, err
		}
		if stamp == t.stamp && !s.config.Now().After(t.leaseUntil) {
			continue
		}
		next, err := s.open(ctx, *caller, reading{key: t.key, whole: true})
		if !errors.Is(err, ErrAppChanged) {
			return next, err
		}
		if caller.App, err = s.config.Apps.Get(ctx, caller.App.ID); err != nil {
			return nil, err
		}
	}
}

// end is how a thread that no run holds stands.
func (t *thread) end() *End {
	if c := t.callThatIs(waiting); c != nil {
		return &End{Card: &c.Card}
	}
	return &End{}
}
