package api

import (
	"context"
	"strconv"

	"github.com/sayso-dev/sayso/internal/audit"
)

func (s *server) routeAudit() {
	keyRoute(s, get(appPath+"/audit", "listAudit", "Read the audit, newest first"), s.listAudit)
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
