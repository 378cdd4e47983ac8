package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/sayso-dev/sayso/internal/store"
)

const quickPollInterval = 20 * time.Millisecond

// These queries read River's own table, which is not in the schema that sqlc is given.
const (
	readLastID = `SELECT coalesce(max(id), 0) FROM river_job`
	// A job that has failed and will be retried has had its turn, so it does not count as unfinished.
	readProgress = `
		SELECT count(DISTINCT kind) FILTER (WHERE id > $1 AND metadata ? 'periodic'),
		       count(*) FILTER (WHERE state = 'running' OR (state = 'available' AND attempt = 0)),
		       coalesce(string_agg(kind || ': ' || (errors[1] ->> 'error'), '; ') FILTER (WHERE id > $1 AND metadata ? 'periodic'), '')
		FROM river_job`
)

// RunOnce runs each periodic job once, as a node does when it starts, and waits until those jobs and
// any that they queued have finished. It returns the errors of the periodic ones.
// No other runner may be working on the database, since only one of them would schedule jobs.
func RunOnce(ctx context.Context, db *store.DB, log *slog.Logger, jobs ...Job) error {
	periodicJobs := 0
	withoutDelays := func(config *river.Config) {
		config.FetchPollInterval, config.FetchCooldown = quickPollInterval, quickPollInterval
		config.TestOnly = true // This turns off the random pause before River starts to schedule.
		periodicJobs = len(config.PeriodicJobs)
	}
	runner, err := newRunner(ctx, db, log, append(jobs, withoutDelays))
	if err != nil {
		return err
	}
	var lastID int64
	if err := db.Pool.QueryRow(ctx, readLastID).Scan(&lastID); err != nil {
		return err
	}
	if err := runner.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	defer runner.Close()

	for {
		var scheduled, unfinished int
		var failures string
		if err := db.Pool.QueryRow(ctx, readProgress, lastID).Scan(&scheduled, &unfinished, &failures); err != nil {
			return fmt.Errorf("wait for the background jobs: %w", err)
		}
		switch {
		case scheduled < periodicJobs || unfinished > 0:
			time.Sleep(quickPollInterval)
		case failures != "":
			return errors.New(failures)
		default:
			return nil
		}
	}
}
