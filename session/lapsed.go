package session

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/store"
)

const lapsedInterval = 30 * time.Second

type lapsedArgs struct{}

func (lapsedArgs) Kind() string { return "close_lapsed_deliveries" }

// LapsedJob runs CloseLapsedDeliveries.
func (s *Service) LapsedJob() jobs.Job {
	return jobs.Every(lapsedInterval, lapsedArgs{}, func(ctx context.Context, _ *river.Job[lapsedArgs]) error {
		return s.CloseLapsedDeliveries(ctx)
	})
}

// CloseLapsedDeliveries makes a call unknown if its node died while delivering it. Reading its thread
// would do the same, but the operator must hear of it even if the user never comes back.
func (s *Service) CloseLapsedDeliveries(ctx context.Context) error {
	lapsed, err := s.config.DB.ThreadListLapsedDeliveries(ctx, s.config.Now())
	for _, thread := range lapsed {
		err = errors.Join(err, s.closeLapsed(ctx, thread))
	}
	return err
}

func (s *Service) closeLapsed(ctx context.Context, thread store.ThreadListLapsedDeliveriesRow) error {
	app, err := s.config.Apps.Get(ctx, thread.AppID)
	if err != nil {
		return err
	}
	owner := &identity.User{Org: thread.Org, Sub: thread.Sub}
	if thread.Sub == "" {
		owner.SharedThreads = []string{thread.Key}
	}
	s.config.Log.Warn("a node was lost during a delivery", "app", app.ID, "conversation", thread.ID)
	_, err = s.open(ctx, Caller{App: app, User: owner}, reading{key: thread.Key})
	return err
}
