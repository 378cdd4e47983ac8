package storage

import (
	"context"
	"errors"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/jsondepth"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// Part is a stretch of a thread of about the size of a Page. Pages are counted back from the end, for a client that
// wants the latest. Parts are counted from the start, so they can be read in order and a link to one stays good.
type Part struct {
	// From and Before bound the positions of its messages.
	From, Before int32
	Bytes        int
}

// Parts divides a thread, oldest first. There is always at least one, and nearly always just one.
func (s *Store) Parts(ctx context.Context, at Address) ([]Part, error) {
	rows, err := s.DB.MessageListParts(ctx, store.MessageListPartsParams{ThreadID: at.ID(), PageBytes: pageBytes, RowBytes: rowBytes})
	parts := []Part{{Before: math.MaxInt32}}
	for i, row := range rows {
		if i > 0 {
			parts[i-1].Before = row.First
			parts = append(parts, Part{From: row.First, Before: math.MaxInt32})
		}
		parts[i].Bytes = int(row.Bytes)
	}
	return parts, err
}

// Around returns the few replies outside a part that are needed to show it, in order: those that last stored
// an offer and an access before it, and the first one after it.
func (s *Store) Around(ctx context.Context, at Address, part Part) ([]thread.Message, error) {
	if isWhole := part.From == 0 && part.Before == math.MaxInt32; isWhole {
		return nil, nil
	}
	rows, err := s.DB.MessageListAround(ctx, store.MessageListAroundParams{ThreadID: at.ID(), First: part.From, Before: part.Before})
	messages := make([]thread.Message, len(rows))
	for i, row := range rows {
		messages[i].Position = row.Position
		err = errors.Join(err, json.Unmarshal(jsondepth.FlattenStored(row.Body), &messages[i]))
	}
	return messages, err
}

// PositionOfCall returns the position of the message that proposed a call, or 0 if there is no such call.
func (s *Store) PositionOfCall(ctx context.Context, at Address, call string) (int32, error) {
	return s.DB.CallPosition(ctx, store.CallPositionParams{ThreadID: at.ID(), Mention: `"id":` + string(store.Document(call))})
}
