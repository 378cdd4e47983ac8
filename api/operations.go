package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/userdata"
	"github.com/sayso-dev/sayso/internal/webhooks"
)

func (s *server) routeOperations() {
	keyRoute(s, get(appPath+"/spend", "getSpend", "Read today's spend against each budget"), s.getSpend)
	keyRoute(s, get(appPath+"/events", "listEvents", "List the latest webhook events, and how sending them went"), s.listEvents)
	// The user is named in the body, which proxies do not log.
	keyRoute(s, operation(http.MethodPost, appPath+"/users/export", "exportUser", "Download one user's data, which is audited"), s.exportUser)
	keyRoute(s, operation(http.MethodPost, appPath+"/users/erase", "eraseUser", "Stop one user's runs, and erase their data for good"), s.eraseUser)
}

func (s *server) getSpend(ctx context.Context, in *inApp) (*body[apps.Spend], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	spend, err := s.Apps.SpentToday(ctx, app)
	return &body[apps.Spend]{spend}, err
}

type eventList struct {
	Events []webhooks.Delivery `json:"events"`
}

func (s *server) listEvents(ctx context.Context, in *struct {
	App   string `path:"app"`
	Limit int32  `query:"limit" minimum:"1" maximum:"1000" default:"100"`
},
) (*body[eventList], error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, err
	}
	events, err := webhooks.Latest(ctx, s.DB, in.App, in.Limit)
	return &body[eventList]{eventList{events}}, err
}

type aboutUser struct {
	App  string `path:"app"`
	Body userdata.User
}

func (s *server) userRequest(ctx context.Context, in *aboutUser) userdata.Request {
	return userdata.Request{Apps: s.Apps, Sessions: s.Sessions, App: in.App, User: in.Body, By: actorOf(ctx)}
}

func (s *server) exportUser(ctx context.Context, in *aboutUser) (*huma.StreamResponse, error) {
	request := s.userRequest(ctx, in)
	if err := request.BeginExport(ctx); err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		_, w := humachi.Unwrap(out)
		request.ServeExport(ctx, w, s.Log)
	}}, nil
}

func (s *server) eraseUser(ctx context.Context, in *aboutUser) (*body[userdata.Erasure], error) {
	erasure, err := s.userRequest(ctx, in).Erase(ctx)
	return &body[userdata.Erasure]{erasure}, err
}
