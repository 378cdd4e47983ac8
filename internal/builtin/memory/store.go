package memory

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/store"
)

// Memory is one remembered fact.
type Memory struct {
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"createdAt"`
}

// Of returns all of a user's memories, newest first.
func Of(ctx context.Context, db *store.DB, user grants.Holder) ([]Memory, error) {
	rows, err := db.MemoryList(ctx, store.MemoryListParams{AppID: user.App, Org: user.Org, Sub: user.Sub})
	memories := make([]Memory, len(rows))
	for i, row := range rows {
		memories[i] = Memory{row.ID, row.Text, row.CreatedAt.UTC()}
	}
	return memories, err
}

// Add returns the write that stores a memory.
func Add(user grants.Holder, m Memory) store.Write {
	return store.NewWrite((*store.Queries).MemoryInsert, store.MemoryInsertParams{
		AppID: user.App, Org: user.Org, Sub: user.Sub, ID: m.ID, Text: store.Text(m.Text), CreatedAt: m.CreatedAt,
	})
}

// Remove returns the write that deletes a memory, if the user has it.
func Remove(user grants.Holder, id string) store.Write {
	return store.NewWrite((*store.Queries).MemoryDelete, store.MemoryDeleteParams{AppID: user.App, Org: user.Org, Sub: user.Sub, ID: store.Text(id)})
}
