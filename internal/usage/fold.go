package usage

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/store"
)

const (
	foldInterval = 15 * time.Second
	foldBatch    = 5000
)

// Fold moves every pending sample into the rollups. Any number of nodes may run it at once.
func Fold(ctx context.Context, db *store.DB) error {
	for {
		if folded, err := db.UsageFold(ctx, foldBatch); err != nil || folded < foldBatch {
			return err
		}
	}
}

type foldArgs struct{}

func (foldArgs) Kind() string { return "usage_fold" }

// FoldJob runs Fold in the background.
func FoldJob(db *store.DB) jobs.Job {
	return jobs.Every(foldInterval, foldArgs{}, func(ctx context.Context, _ *river.Job[foldArgs]) error { return Fold(ctx, db) })
}

// Prune deletes the hourly rollups that are too old for any Range. Daily and weekly ones are kept.
func Prune(ctx context.Context, db *store.DB, now time.Time) error {
	return db.UsageDeleteHours(ctx, now.Add(-2*day))
}

type pruneArgs struct{}

func (pruneArgs) Kind() string { return "usage_prune" }

// PruneJob runs Prune in the background.
func PruneJob(db *store.DB, now func() time.Time) jobs.Job {
	return jobs.Every(time.Hour, pruneArgs{}, func(ctx context.Context, _ *river.Job[pruneArgs]) error { return Prune(ctx, db, now()) })
}
