package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type tick struct{}

func (tick) Kind() string { return "tick" }

func TestNodesStartTogetherAndWorkAPeriodicJob(t *testing.T) {
	url, worked := pgtest.URL(t), make(chan struct{})
	done := sync.OnceFunc(func() { close(worked) })
	job := jobs.Every(time.Hour, tick{}, func(context.Context, *river.Job[tick]) error {
		done()
		return nil
	})
	quick := func(config *river.Config) { config.FetchPollInterval = river.FetchCooldownDefault }
	var nodes sync.WaitGroup
	for range 3 {
		db, err := store.Open(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(db.Close)
		nodes.Go(func() {
			runner, err := jobs.Start(t.Context(), db, slog.New(slog.NewTextHandler(t.Output(), nil)), job, quick)
			if err != nil {
				t.Error(err)
				return
			}
			defer runner.Close()
			<-worked
		})
	}
	nodes.Wait()
}

func TestRunOnceRunsAJobEachTimeAndReportsItsError(t *testing.T) {
	db, err := store.Open(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, failure := range []error{nil, errors.New("broken"), nil} {
		var runs atomic.Int32
		job := jobs.Every(time.Hour, tick{}, func(context.Context, *river.Job[tick]) error {
			runs.Add(1)
			return failure
		})
		err := jobs.RunOnce(t.Context(), db, slog.New(slog.DiscardHandler), job)
		if runs.Load() != 1 || (err == nil) != (failure == nil) {
			t.Errorf("it ran %d times and gave %v, want once and %v", runs.Load(), err, failure)
		}
	}
}
