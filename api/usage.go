package api

import (
	"context"

	"github.com/sayso-dev/sayso/internal/usage"
)

func (s *server) routeUsage() {
	keyRoute(s, get(appPath+"/usage", "getUsage", "Read the figures behind the dashboard's charts"), s.getUsage)
}

func (s *server) getUsage(ctx context.Context, in *struct {
	App   string `path:"app"`
	Range string `query:"range" enum:"24h,7d,30d,90d" default:"7d"`
},
) (*body[usage.Report], error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, err
	}
	over, err := usage.RangeNamed(in.Range)
	if err != nil {
		return nil, err
	}
	report, err := usage.Read(ctx, s.DB, in.App, over, s.Now())
	return &body[usage.Report]{report}, err
}
