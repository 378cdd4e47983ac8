package apps

import (
	"bytes"
	"context"
	"errors"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

// Publish is a request to replace an app's registry.
type Publish struct {
	// Manifest is JSON or YAML.
	Manifest []byte
	By       string
	// DryRun reports what would change, and stores nothing.
	DryRun bool
	// FailOnLooser refuses a manifest that makes any action looser.
	FailOnLooser bool
}

// Published is the result of a publish.
type Published struct {
	Version  int32 `json:"version" doc:"The registry version in force after this request."`
	Revision int32 `json:"revision"`
	Stored   bool  `json:"stored" doc:"False for a dry run, and for a manifest that changes nothing."`
	registry.Report
}

// Publish replaces an app's registry, all or nothing. A refusal is a fault joined with registry.Problems.
func (s *Service) Publish(ctx context.Context, id string, request Publish) (Published, error) {
	manifest, warnings, err := registry.Parse(request.Manifest)
	if err != nil {
		s.Note(ctx, id, RegistryPublished, err.Error())
		return Published{}, errors.Join(fault.New(fault.Invalid, "manifest_invalid", "Nothing was published. Mend each fault in the manifest, and publish it again."), err)
	}
	var result Published
	err = s.change(ctx, id, func(q *store.Queries, app *App) error {
		live := app.Live
		result = Published{Version: live.RegistryVersion, Revision: live.Number, Report: registry.Compare(live.Manifest, manifest, live.Overrides)}
		result.Warnings = warnings
		if request.FailOnLooser && len(result.Looser) > 0 {
			return errLooser(result.Report)
		}
		if request.DryRun || bytes.Equal(store.Document(manifest), store.Document(live.Manifest)) {
			return nil
		}

		next := live.successor()
		next.Manifest = manifest
		next.RegistryVersion++
		result.Version, result.Revision, result.Stored = next.RegistryVersion, next.Number, true
		if err := s.storeRegistry(ctx, q, id, next, request.By); err != nil {
			return err
		}
		if err := storeRevision(ctx, q, id, next); err != nil {
			return err
		}
		return audit.Record(ctx, id, audit.Event{
			At: s.Now(), Type: audit.Publish, Actor: request.By,
			Detail: audit.Detail{Revision: next.Number, Change: store.Document(result)},
		})(q)
	})
	if result.Stored && err == nil {
		s.Note(ctx, id, RegistryPublished, "")
	}
	return result, err
}

func errLooser(report registry.Report) error {
	var problems registry.Problems
	for _, note := range report.Looser {
		problems = append(problems, registry.Problem{Path: note.Action, Message: note.Message})
	}
	return errors.Join(fault.New(fault.Conflict, "registry_looser",
		"Nothing was published, because the manifest makes actions looser. If that is meant, publish without --fail-on-looser."), problems)
}

func (s *Service) storeRegistry(ctx context.Context, q *store.Queries, app string, revision *Revision, by string) error {
	return q.RegistryInsert(ctx, store.RegistryInsertParams{
		AppID: app, Version: revision.RegistryVersion, Manifest: store.Document(revision.Manifest), PublishedBy: by, PublishedAt: s.Now(),
	})
}
