package session

import (
	"context"
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

const (
	// textWindow gathers the deltas that follow one that was sent. Writing each to the network
	// by itself would be most of what a turn costs, and nobody reads that fast.
	textWindow = 60 * time.Millisecond
	// quietLimit is how long Next waits with nothing to say, so that a connection can be kept alive.
	quietLimit = 5 * time.Second
)

// Stream is one client's view of a run. It is not safe for concurrent use.
type Stream struct {
	// Snapshot is the thread so far. It is nil if the client has all of it.
	Snapshot []Entry
	// Eager has Next return each piece of text at once, for a reader that waits for a first clause to speak.
	Eager bool

	feed *feed
	// starter marks the client whose input began the run. Only it may run a client action.
	starter bool
	// lead comes ahead of the feed, and given holds the ids that a client which joins a run gets from that or has already.
	lead  []Entry
	given map[string]bool

	entries   int
	draft     Draft
	gathering bool
}

// Update is what has happened since the last one. All of it is empty after a quiet spell.
type Update struct {
	Entries []Entry
	// Draft follows the entries. It will come again as an entry, with the same id, once it is saved.
	Draft Draft
	// End is set on the last update.
	End *End
}

// Draft is all that the model has written so far of an unfinished reply.
type Draft struct{ ID, Text string }

// End is how a run ended. At most one of Card, Released, Stopped and Failure is set.
type End struct {
	// Card waits for the person.
	Card *Card
	// OtherCards are the rest that are open in a shared thread, for a client that syncs.
	OtherCards []*Card
	// parked are those of other turns, which only a client that follows the run is told of.
	parked []*Card
	// Released is a client call for this client to run.
	Released *Entry
	Stopped  bool
	Failure  *fault.Error

	// unwatched is no end of the run: it goes on at another node, and this one can no longer follow it.
	unwatched bool
}

var errUnwatched = fault.New(fault.Unavailable, "run_elsewhere", "The run goes on at another node, which this one can no longer follow. Send the request again.")

// Next waits for the next update. It fails when ctx ends or the run can no longer be followed, and neither ends the run.
func (s *Stream) Next(ctx context.Context) (Update, error) {
	if lead := s.lead; len(lead) > 0 {
		s.lead = nil
		return Update{Entries: lead}, nil
	}
	for {
		update, onText, onEntry := s.feed.since(s.entries)
		if update.End != nil && update.End.unwatched {
			return Update{}, errUnwatched
		}
		newText := update.Draft.ID != s.draft.ID || len(update.Draft.Text) != len(s.draft.Text)
		if len(update.Entries) > 0 || update.End != nil || newText && !s.gathering {
			s.entries += len(update.Entries)
			s.draft, s.gathering = update.Draft, update.Draft.ID != "" && !s.Eager
			return s.forThisClient(update), nil
		}

		limit := quietLimit
		if s.gathering {
			limit, onText = textWindow, nil
		}
		select {
		case <-onText:
		case <-onEntry:
		case <-time.After(limit):
			if !s.gathering {
				return Update{}, nil
			}
			s.gathering = false
		case <-ctx.Done():
			return Update{}, ctx.Err()
		}
	}
}

// finish reads to the end.
func (s *Stream) finish(ctx context.Context) (*End, error) {
	for {
		if update, err := s.Next(ctx); err != nil || update.End != nil {
			return update.End, err
		}
	}
}

func (s *Stream) forThisClient(update Update) Update {
	if s.starter {
		return update
	}
	update.Entries = slices.DeleteFunc(slices.Clone(update.Entries), func(entry Entry) bool { return s.given[entry.ID] })
	if s.given[update.Draft.ID] {
		update.Draft = Draft{}
	}
	if update.End != nil {
		end := *update.End
		end.Released, end.OtherCards = nil, slices.Concat(end.OtherCards, end.parked)
		if end.Card == nil && len(end.OtherCards) > 0 {
			end = End{Card: end.OtherCards[0], OtherCards: end.OtherCards[1:]}
		}
		update.End = &end
	}
	return update
}
