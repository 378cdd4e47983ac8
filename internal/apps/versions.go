package apps

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
)

const namesInDigest = 5

// Version is one publish or rollback of an app's registry. They are numbered from 1, with no gaps.
type Version struct {
	Number int32     `json:"version"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Digest
}

// Digest says in brief what a version changed.
type Digest struct {
	Actions  int      `json:"actions" doc:"How many the version has."`
	Added    int      `json:"added"`
	Changed  int      `json:"changed" doc:"The instructions and the order of the actions each count as one."`
	Removed  int      `json:"removed"`
	Looser   int      `json:"looser" doc:"How many ways it loosened actions."`
	Names    []string `json:"names" doc:"The first five things that it added, changed or removed."`
	Restores int32    `json:"restores,omitzero" doc:"For a rollback, the version whose manifest it took."`
}

// Counts says how many things a version added, changed and removed.
func (d Digest) Counts() string {
	var parts []string
	for i, n := range []int{d.Added, d.Changed, d.Removed} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, []string{registry.Added, registry.Changed, registry.Removed}[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// Counts is that of the publish's digest.
func (p Published) Counts() string { return digestOf(p, &registry.Manifest{}).Counts() }

func digestOf(p Published, manifest *registry.Manifest) Digest {
	names := slices.Clone(p.Added)
	for _, note := range p.Changed {
		if note.Action == "" {
			names = append(names, note.Message)
		} else {
			names = append(names, note.Action)
		}
	}
	names = append(names, p.Removed...)
	return Digest{
		Actions: len(manifest.Actions), Added: len(p.Added), Changed: len(p.Changed), Removed: len(p.Removed), Looser: len(p.Looser),
		Names: names[:min(len(names), namesInDigest)], Restores: p.Restores,
	}
}

// Versions returns at most the given number of versions, starting at newest and going back.
func (s *Service) Versions(ctx context.Context, app *App, newest, most int32) ([]Version, error) {
	rows, err := s.DB.RegistryList(ctx, store.RegistryListParams{AppID: app.ID, Newest: newest, Most: most})
	if err != nil {
		return nil, err
	}
	versions := make([]Version, len(rows))
	for i, row := range rows {
		versions[i] = Version{Number: row.Version, By: row.PublishedBy, At: row.PublishedAt.UTC()}
		if err := json.Unmarshal(row.Digest, &versions[i].Digest); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// Manifest returns a version's manifest, which must not be changed.
func (s *Service) Manifest(ctx context.Context, app *App, version int32) (*registry.Manifest, error) {
	if err := app.checkVersion(version); err != nil {
		return nil, err
	}
	return s.manifest(ctx, s.DB.Queries, app.ID, version)
}

// VersionDiff compares a version with the one before it.
type VersionDiff struct {
	Version
	Differences []registry.Difference `json:"differences"`
	Loosenings  []registry.Note       `json:"loosenings"`
}

// Diff returns what a version changed.
func (s *Service) Diff(ctx context.Context, app *App, version int32) (VersionDiff, error) {
	after, err := s.Manifest(ctx, app, version)
	if err != nil {
		return VersionDiff{}, err
	}
	before, err := s.manifest(ctx, s.DB.Queries, app.ID, version-1)
	if err != nil {
		return VersionDiff{}, err
	}
	listed, err := s.Versions(ctx, app, version, 1)
	if err != nil {
		return VersionDiff{}, err
	}
	return VersionDiff{listed[0], registry.Diff(before, after), registry.Compare(before, after, nil).Looser}, nil
}

// Rollback is a request to publish an old version's manifest again.
type Rollback struct {
	To int32
	// Replaces, unless it is 0, is the version that the requester saw in force. If another version has been published
	// since, the rollback is refused.
	Replaces             int32
	By                   string
	DryRun, FailOnLooser bool
}

// RollBack makes a new version with an old one's manifest. As with any publish, the overrides stay in force.
func (s *Service) RollBack(ctx context.Context, id string, request Rollback) (result Published, err error) {
	err = s.change(ctx, id, func(q *store.Queries, app *App) error {
		if err := app.checkVersion(request.To); err != nil {
			return err
		}
		if live := app.Live.RegistryVersion; request.Replaces != 0 && request.Replaces != live {
			return fault.New(fault.Conflict, "change_stale",
				"Nothing was rolled back, because version %d is in force now, not %d. Look at what it changed, then roll back again.", live, request.Replaces)
		}
		manifest, err := s.manifest(ctx, q, id, request.To)
		if err != nil {
			return err
		}
		result, err = s.replace(ctx, q, app, replacement{
			manifest: manifest, by: request.By, dryRun: request.DryRun, failOnLooser: request.FailOnLooser, restores: request.To,
		})
		return err
	})
	return result, err
}

func (a *App) checkVersion(version int32) error {
	if version < 1 || version > a.Live.RegistryVersion {
		return fault.New(fault.NotFound, "version_not_found", "The registry has no version %d. It has had %d, numbered from 1.", version, a.Live.RegistryVersion)
	}
	return nil
}
