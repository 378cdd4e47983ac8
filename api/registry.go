package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/registry"
)

func (s *server) routeRegistry() {
	publish := operation(http.MethodPut, appPath+"/registry", "publish", "Publish a manifest, in JSON or YAML")
	publish.MaxBodyBytes = registry.MaxManifestBytes + 1
	keyRoute(s, publish, s.publish, publishKey)
	manifest := &huma.MediaType{Schema: s.spec.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[registry.Manifest](), true, "")}
	s.spec.OpenAPI().Paths[publish.Path].Put.RequestBody.Content = map[string]*huma.MediaType{"application/json": manifest, "application/yaml": manifest}

	keyRoute(s, get(appPath+"/registry", "getRegistry", "Read the manifest as published"), s.getRegistry, publishKey)
	keyRoute(s, get(appPath+"/overrides", "listOverrides", "List the overrides"), s.listOverrides)
	keyRoute(s, operation(http.MethodPatch, appPath+"/overrides/{action}", "override", "Set or reset settings of one action"), s.override)
	s.routeImport()
	s.routeVersions()
	s.routeTrials()
}

func (s *server) publish(ctx context.Context, in *struct {
	App          string `path:"app"`
	DryRun       bool   `query:"dryRun" doc:"Report, and store nothing."`
	FailOnLooser bool   `query:"failOnLooser" doc:"Refuse with 409 if any action would get looser."`
	RawBody      []byte
},
) (*body[apps.Published], error) {
	published, err := s.Apps.Publish(ctx, in.App, apps.Publish{Manifest: in.RawBody, By: actorOf(ctx), DryRun: in.DryRun, FailOnLooser: in.FailOnLooser})
	return &body[apps.Published]{published}, err
}

type versionedManifest struct {
	Version int32 `header:"Sayso-Registry-Version"`
	Body    *registry.Manifest
}

func (s *server) getRegistry(ctx context.Context, in *inApp) (*versionedManifest, error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	return &versionedManifest{app.Live.RegistryVersion, app.Live.Manifest}, nil
}

type overrideList struct {
	Revision  int32              `json:"revision"`
	Overrides registry.Overrides `json:"overrides"`
}

func (s *server) listOverrides(ctx context.Context, in *inApp) (*body[overrideList], error) {
	app, err := s.Apps.Get(ctx, in.App)
	if err != nil {
		return nil, err
	}
	return &body[overrideList]{overrideList{app.Live.Number, app.Live.Overrides}}, nil
}

type overrideChange struct {
	Enabled               jsontext.Value `json:"enabled,omitzero" doc:"true, false, or null to reset."`
	Risk                  jsontext.Value `json:"risk,omitzero" doc:"low, medium, high, or null to reset."`
	RequireConfirmation   jsontext.Value `json:"requireConfirmation,omitzero" doc:"true, false, or null to reset."`
	RequireUIConfirmation jsontext.Value `json:"requireUiConfirmation,omitzero" doc:"true, false, or null to reset."`
	Level                 jsontext.Value `json:"level,omitzero" doc:"0 to 100, a level's name, or null to reset."`
	Delegable             jsontext.Value `json:"delegable,omitzero" doc:"false, or null to reset."`
	Reason                string         `json:"reason,omitempty" doc:"Required for a setting that is looser than published."`
	Revision              int32          `json:"revision,omitzero" minimum:"0" doc:"The revision that you saw. If the action has changed since, the answer is 409 and says how."`
}

func (s *server) override(ctx context.Context, in *struct {
	App    string `path:"app"`
	Action string `path:"action"`
	Body   overrideChange
},
) (*body[overrideList], error) {
	change := registry.Change{Action: in.Action, By: actorOf(ctx), Reason: in.Body.Reason, Seen: in.Body.Revision, Values: map[registry.Setting]jsontext.Value{}}
	for setting, value := range map[registry.Setting]jsontext.Value{
		registry.Enabled: in.Body.Enabled, registry.Risk: in.Body.Risk,
		registry.RequireConfirmation: in.Body.RequireConfirmation, registry.RequireUIConfirmation: in.Body.RequireUIConfirmation,
		registry.Level: in.Body.Level, registry.Delegable: in.Body.Delegable,
	} {
		if value != nil {
			change.Values[setting] = value
		}
	}
	revision, err := s.Apps.Override(ctx, in.App, change)
	if err != nil {
		return nil, err
	}
	return &body[overrideList]{overrideList{revision.Number, revision.Overrides}}, nil
}
