package jobs_test

import (
	"context"
	"log/slog"
	"sync"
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
