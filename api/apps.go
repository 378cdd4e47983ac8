package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
)

func (s *server) routeApps() {
	create := operation(http.MethodPost, "/v1/apps", "createApp", "Make an app, and show its credentials once")
	create.DefaultStatus = http.StatusCreated
	keyRoute(s, create, s.createApp)
	keyRoute(s, get(appPath, "getApp", "Read an app's settings"), s.getApp)
	keyRoute(s, operation(http.MethodPatch, appPath, "configureApp", "Change the settings that are given; an empty value clears one"), s.configureApp)
	keyRoute(s, get(appPath+"/audit", "listAudit", "Read the audit, newest first"), s.listAudit)
}

type newApp struct {
	ID string `json:"id"`
	apps.Settings
}

func (s *server) createApp(ctx context.Context, in *body[newApp]) (*body[apps.Credentials], error) {
	credentials, err := s.Apps.Create(ctx, in.Body.ID, in.Body.Settings, actorOf(ctx))
	return &body[apps.Credentials]{credentials}, err
}

func (s *server) getApp(ctx context.Context, in *inApp) (*body[apps.Settings], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	return &body[apps.Settings]{app.Settings}, nil
}

func (s *server) configureApp(ctx context.Context, in *struct {
	App     string `path:"app"`
	Body    apps.Settings
	RawBody []byte
},
) (*body[apps.Settings], error) {
	settings, err := s.Apps.Configure(ctx, in.App, func(settings *apps.Settings) error { return json.Unmarshal(in.RawBody, settings) }, actorOf(ctx))
	return &body[apps.Settings]{settings}, err
}

type auditPage struct {
	Events []audit.Event `json:"events"`
	Next   *string       `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) listAudit(ctx context.Context, in *struct {
	App    string `path:"app"`
	Cursor int64  `query:"cursor" minimum:"0"`
	Limit  int32  `query:"limit" minimum:"1" maximum:"1000" default:"100"`
},
) (*body[auditPage], error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, err
	}
	events, next, err := audit.List(ctx, s.DB, in.App, in.Cursor, in.Limit)
	page := auditPage{Events: events}
	if next != 0 {
		page.Next = new(strconv.FormatInt(next, 10))
	}
	return &body[auditPage]{page}, err
}
