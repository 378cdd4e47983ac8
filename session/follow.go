package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/panics"
	"github.com/sayso-dev/sayso/internal/store"
)

// follow serves an input with nothing new: the thread, then any run in progress, then any open card.
// says is why the input did nothing, if the person should be told.
func (s *Service) follow(ctx context.Context, caller Caller, in Input, says sentence) (*Stream, error) {
	var countPageLoad []store.Step
	if len(in.Buttons) == 0 && !in.Spoken && !in.quiet && !in.Watch {
		countPageLoad = append(countPageLoad, store.Exec(ctx, (*store.Queries).ThreadCountPageLoad, caller.threadID(in.Thread)))
	}
	t, err := s.read(ctx, caller, reading{key: in.Thread, whole: true, messageIDs: in.messageIDs()}, countPageLoad...)
	if err != nil {
		return nil, err
	}
	stream := &Stream{Snapshot: []Entry{}}
	var open []Entry
	for _, entry := range t.entries() {
		if entry.unsettled {
			open = append(open, entry)
		} else {
			stream.Snapshot = append(stream.Snapshot, entry)
		}
	}
	if says = cmp.Or(says, t.sayOfClosedCard(in)); says != "" && !t.busy() {
		// It is not stored, or repeating a request would make the thread grow.
		stream.lead = append(stream.lead, Entry{Kind: AssistantEntry, ID: newID("msg_"), Text: says.in(cmp.Or(in.Page.Locale, t.Locale))})
	}
	stream.lead = append(stream.lead, open...)
	s.join(ctx, caller, t, stream)
	return stream, nil
}

// watch serves a client that has the thread and wants to see what others do in it. It waits for a
// write, and sends only what the client lacks.
func (s *Service) watch(ctx context.Context, caller Caller, in Input, t *thread) (*Stream, error) {
	if !t.busy() && !slices.ContainsFunc(t.entries(), in.lacks) {
		if err := s.awaitWrite(ctx, t, watchLimit); err != nil {
			return nil, err
		}
		var err error
		if t, err = s.read(ctx, caller, reading{key: in.Thread}); err != nil {
			return nil, err
		}
	}
	entries := t.entries()
	if len(entries) == 0 || in.lacks(entries[0]) || slices.ContainsFunc(entries, func(e Entry) bool { return e.cut && in.lacks(e) }) {
		return s.follow(ctx, caller, in, "")
	}
	stream := &Stream{lead: slices.DeleteFunc(entries, func(entry Entry) bool { return !in.lacks(entry) })}
	s.join(ctx, caller, t, stream)
	return stream, nil
}

// join has a stream go on from the thread as it was read.
func (s *Service) join(ctx context.Context, caller Caller, t *thread, stream *Stream) {
	stream.given, stream.feed = t.entryIDs(), &feed{}
	if local := s.localRun(t.run); local != nil {
		stream.feed = &local.feed
	} else if t.busy() {
		go func() {
			if err := panics.Catch(func() error { s.relay(ctx, caller, t, stream.feed); return nil }); err != nil {
				s.config.Log.Error("a run on another node could not be followed", "app", caller.App.ID, "error", err)
				stream.feed.finish(&End{unwatched: true})
			}
		}()
	} else {
		stream.feed.finish(t.end())
	}
}

// sayOfClosedCard tells a person who agreed to a card that is closed why nothing happens now.
func (t *thread) sayOfClosedCard(in Input) sentence {
	for id, button := range in.Buttons {
		if button != Approve && button != Choose && len(t.newMessages(in)) == 0 {
			continue
		}
		switch c := t.findCall(func(c *call) bool { return c.hasCard() && c.Card.ID == id }); {
		case c == nil:
			return sayCardClosed
		case c.Status == waiting:
		case c.started() || c.Choice != "":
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
	sent := t.entryIDs()
	for t.busy() {
		var err error
		if t, err = s.awaitChange(ctx, &caller, t); err != nil {
			to.finish(&End{unwatched: true})
			return
		}
		to.add(slices.DeleteFunc(t.entries(), func(entry Entry) bool { return sent[entry.ID] }))
		sent = t.entryIDs()
	}
	to.finish(t.end())
}

// awaitChange returns the whole thread once it has been written to, or its lease may have lapsed.
func (s *Service) awaitChange(ctx context.Context, caller *Caller, t *thread) (*thread, error) {
	untilLapse := max(pollInterval, t.leaseUntil.Sub(s.config.Now()))
	if err := s.awaitWrite(ctx, t, min(untilLapse, 5*time.Second)); err != nil {
		return nil, err
	}
	if s.isDraining() {
		return nil, errShuttingDown
	}
	for {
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
	var cards []*Card
	for _, c := range t.cards() {
		if c.Speaker == t.reader {
			cards = slices.Insert(cards, 0, &c.Card)
		} else {
			cards = append(cards, &c.Card)
		}
	}
	if len(cards) == 0 {
		return &End{}
	}
	return &End{Card: cards[0], OtherCards: cards[1:]}
}
