// Package jobs runs background work on River, a job queue in Postgres. Every node works on jobs, and one elected
// node schedules the periodic ones.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/sayso-dev/sayso/internal/store"
)

const (
	// pollInterval is the longest that a job waits to start. River has to poll, because LISTEN does not work through PgBouncer.
	pollInterval = 5 * time.Second
	workers      = 8
	// stopTime is how long jobs under way get before they are cancelled.
	stopTime = 5 * time.Second
)

// Job adds a kind of job to a node: its worker, and any schedule.
type Job func(*river.Config)

// Every returns a job that one node runs at each interval. A failed run is not retried before the next interval.
func Every[Args river.JobArgs](interval time.Duration, args Args, work func(context.Context, *river.Job[Args]) error) Job {
	// No new job is queued while one of this kind is waiting or running. That rule holds only within one period, so
	// that a job whose node has died does not block its successors.
	options := &river.InsertOpts{MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByPeriod: max(interval, time.Minute), ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
	return func(config *river.Config) {
		river.AddWorker(config.Workers, river.WorkFunc(work))
		config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(
			river.PeriodicInterval(interval),
			func() (river.JobArgs, *river.InsertOpts) { return args, options },
			&river.PeriodicJobOpts{RunOnStart: true},
		))
	}
}

// Runner runs jobs until it is closed. Its embedded client queues new ones.
type Runner struct{ *river.Client[pgx.Tx] }

// Start brings River's tables up to date and begins to work the given jobs.
func Start(ctx context.Context, db *store.DB, log *slog.Logger, jobs ...Job) (*Runner, error) {
	runner, err := newRunner(ctx, db, log, jobs)
	if err != nil {
		return nil, err
	}
	if err := runner.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return runner, nil
}

func newRunner(ctx context.Context, db *store.DB, log *slog.Logger, jobs []Job) (*Runner, error) {
	log = slog.New(warnings{log.Handler()})
	if err := migrate(ctx, db, log); err != nil {
		return nil, fmt.Errorf("migrate the tables of background jobs: %w", err)
	}
	config := &river.Config{
		Logger: log, PollOnly: true, FetchPollInterval: pollInterval, SoftStopTimeout: stopTime, CompletedJobRetentionPeriod: time.Hour,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}, Workers: river.NewWorkers(),
	}
	for _, job := range jobs {
		job(config)
	}
	client, err := river.NewClient(riverpgxv5.New(db.Pool), config)
	if err != nil {
		return nil, err
	}
	return &Runner{client}, nil
}

// Close waits for the jobs under way, and hands scheduling to another node.
func (r *Runner) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*stopTime)
	defer cancel()
	// If a job does not end in time, River later finds it stuck and releases it.
	_ = r.Stop(ctx)
}

func migrate(ctx context.Context, db *store.DB, log *slog.Logger) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(db.Pool), &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	return db.Migrating(ctx, func(ctx context.Context) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// warnings is a log handler that drops everything below a warning, such as River's progress reports.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
