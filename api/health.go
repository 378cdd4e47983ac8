package api

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

type health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *server) routeHealth() {
	ok := &body[health]{health{"ok"}}
	route(s, get("/healthz", "health", "Check that the process answers"), func(context.Context, *struct{}) (*body[health], error) {
		return ok, nil
	})
	route(s, get("/readyz", "ready", "Check that this node can write to Postgres, and is not stopping"), func(ctx context.Context, _ *struct{}) (*body[health], error) {
		select {
		case <-s.Stopping:
			return nil, fault.New(fault.Unavailable, "shutting_down", "This node is stopping. Send requests to another.")
		default:
		}
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if err := s.DB.CheckWritable(ctx); err != nil {
			s.Log.Error("this node cannot write to Postgres", "error", err)
			return nil, fault.New(fault.Unavailable, "database_unavailable", "This node cannot write to Postgres. The cause is in the server's log.")
		}
		return ok, nil
	})
}
