package api

import (
	"context"
	"net/http"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/oversight"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
)

// routeDelegations registers the routes with which an operator sees all users' grants and routines.
func (s *server) routeDelegations() {
	const path = appPath + "/delegations"
	keyRoute(s, get(path+"/grants", "listAllGrants", "List every user's live step-ups and delegations"), s.listAllGrants)
	keyRoute(s, operation(http.MethodDelete, path+"/grants/{id}", "revokeAnyGrant", "End any user's grant at once"), s.revokeAnyGrant)
	keyRoute(s, get(path+"/routines", "listAllRoutines", "List every user's routines"), s.listAllRoutines)
	keyRoute(s, operation(http.MethodDelete, path+"/routines/{id}", "deleteAnyRoutine", "Delete any user's routine"), s.deleteAnyRoutine)
	keyRoute(s, get(path+"/activity", "listAllActivity", "List what was done under every user's grants, newest first"), s.listAllActivity)
}

// DelegationFilter is the query of those lists. huma reads only exported embedded types.
type DelegationFilter struct {
	App    string `path:"app"`
	User   string `query:"user"`
	Org    string `query:"org"`
	Action string `query:"action"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
}

func oversee[Row any](
	ctx context.Context, s *server, in DelegationFilter, grant string,
	list func(context.Context, *store.DB, oversight.Query) (oversight.Page[Row], error),
) (rows []Row, next *string, err error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, nil, err
	}
	from, err := audit.ParseCursor(in.Cursor)
	if err != nil {
		return nil, nil, err
	}
	page, err := list(ctx, s.DB, oversight.Query{
		App: in.App, Sub: in.User, Org: in.Org, Action: in.Action, Grant: grant, Private: true, From: from, Most: in.Limit, Now: s.Now(),
	})
	return page.Rows, nextCursor(page.Next), err
}

type grantPage struct {
	Grants []oversight.Grant `json:"grants"`
	Next   *string           `json:"next" doc:"The cursor of the next page, or null on the last. Any page may be short or empty."`
}

func (s *server) listAllGrants(ctx context.Context, in *DelegationFilter) (*body[grantPage], error) {
	rows, next, err := oversee(ctx, s, *in, "", oversight.Grants)
	return &body[grantPage]{grantPage{rows, next}}, err
}

type routinePage struct {
	Routines []oversight.Routine `json:"routines"`
	Next     *string             `json:"next" doc:"The cursor of the next page, or null on the last. Any page may be short or empty."`
}

func (s *server) listAllRoutines(ctx context.Context, in *DelegationFilter) (*body[routinePage], error) {
	rows, next, err := oversee(ctx, s, *in, "", oversight.Routines)
	return &body[routinePage]{routinePage{rows, next}}, err
}

type activityPage struct {
	Activity []oversight.Use `json:"activity"`
	Next     *string         `json:"next" doc:"The cursor of the next page, or null on the last. Any page may be short or empty."`
}

func (s *server) listAllActivity(ctx context.Context, in *struct {
	DelegationFilter
	Grant string `query:"grant" doc:"A grant's id. Give its user too."`
},
) (*body[activityPage], error) {
	rows, next, err := oversee(ctx, s, in.DelegationFilter, in.Grant, oversight.Activity)
	return &body[activityPage]{activityPage{rows, next}}, err
}

func (s *server) revokeAnyGrant(ctx context.Context, in *byID) (*struct{}, error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, err
	}
	return nil, grants.Revoke(ctx, s.DB, grants.Holder{App: in.App}, in.ID, actorOf(ctx), s.Now())
}

func (s *server) deleteAnyRoutine(ctx context.Context, in *byID) (*struct{}, error) {
	if _, err := s.Apps.Get(ctx, in.App); err != nil {
		return nil, err
	}
	return nil, routines.Delete(ctx, s.DB, grants.Holder{App: in.App}, in.ID, actorOf(ctx), s.Now())
}
