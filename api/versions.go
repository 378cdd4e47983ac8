package api

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/sayso-dev/sayso/internal/apps"
)

func (s *server) routeVersions() {
	const versions, version = appPath + "/registry/versions", appPath + "/registry/versions/{version}"
	keyRoute(s, get(versions, "listVersions", "List the registry's versions, newest first"), s.listVersions, publishKey)
	keyRoute(s, get(version, "getVersion", "Read a version's manifest"), s.getVersion, publishKey)
	keyRoute(s, get(version+"/diff", "diffVersion", "Compare a version with the one before"), s.diffVersion, publishKey)
	keyRoute(s, operation(http.MethodPost, version+"/rollback", "rollBack", "Publish a version's manifest again"), s.rollBack, publishKey)
}

type inVersion struct {
	App     string `path:"app"`
	Version int32  `path:"version"`
}

type versionPage struct {
	Versions []apps.Version `json:"versions"`
	Next     *string        `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) listVersions(ctx context.Context, in *struct {
	App    string `path:"app"`
	Cursor int32  `query:"cursor" minimum:"0"`
	Limit  int32  `query:"limit" minimum:"1" maximum:"1000" default:"100"`
},
) (*body[versionPage], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	newest := min(cmp.Or(in.Cursor, app.Live.RegistryVersion), app.Live.RegistryVersion)
	versions, err := s.Apps.Versions(ctx, app, newest, in.Limit)
	page := versionPage{Versions: versions}
	if next := newest - in.Limit; next > 0 {
		page.Next = new(strconv.Itoa(int(next)))
	}
	return &body[versionPage]{page}, err
}

func (s *server) getVersion(ctx context.Context, in *inVersion) (*versionedManifest, error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	manifest, err := s.Apps.Manifest(ctx, app, in.Version)
	return &versionedManifest{in.Version, manifest}, err
}

func (s *server) diffVersion(ctx context.Context, in *inVersion) (*body[apps.VersionDiff], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	diff, err := s.Apps.Diff(ctx, app, in.Version)
	return &body[apps.VersionDiff]{diff}, err
}

func (s *server) rollBack(ctx context.Context, in *struct {
	App          string `path:"app"`
	Version      int32  `path:"version"`
	Replaces     int32  `query:"replaces" minimum:"0" doc:"The version that you saw in force. If another is by now, the answer is 409."`
	DryRun       bool   `query:"dryRun" doc:"Report, and store nothing."`
	FailOnLooser bool   `query:"failOnLooser" doc:"Refuse with 409 if any action would get looser."`
},
) (*body[apps.Published], error) {
	published, err := s.Apps.RollBack(ctx, in.App, apps.Rollback{
		To: in.Version, Replaces: in.Replaces, By: actorOf(ctx), DryRun: in.DryRun, FailOnLooser: in.FailOnLooser,
	})
	return &body[apps.Published]{published}, err
}
