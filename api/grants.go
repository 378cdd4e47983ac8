package api

import (
	"context"
	"net/http"

	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/session"
)

type grantList struct {
	Grants []grants.Grant `json:"grants"`
}

func (s *server) routeGrants() {
	userRoute(s, get(appPath+"/grants", "listGrants", "List this user's live step-ups and delegations"),
		func(ctx context.Context, caller session.Caller, _ *inApp) (*body[grantList], error) {
			live, err := grants.Live(ctx, s.DB, caller.Holder(), s.Now())
			return &body[grantList]{grantList{live}}, err
		})
	userRoute(s, operation(http.MethodDelete, appPath+"/grants/{id}", "revokeGrant", "End a grant at once"),
		func(ctx context.Context, caller session.Caller, in *struct {
			App string `path:"app"`
			ID  string `path:"id"`
		},
		) (*struct{}, error) {
			return nil, grants.Revoke(ctx, s.DB, caller.Holder(), in.ID, caller.User.Sub, s.Now())
		})
}
