package scenario

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/session"
)

const (
	maxStored      = 200
	maxSourceBytes = 256 << 10
)

var errNotFound = fault.New(fault.NotFound, "scenario_not_found", "There is no such scenario. It may have been deleted, or gone with its conversation.")

// Suite is the scenarios that are stored with an app, as one person or key may use them.
type Suite struct {
	Apps     *apps.Service
	Sessions *session.Service
	App      *apps.App
	By       string
	// ReadsConversations shows the scenarios that belong to conversations too.
	ReadsConversations bool
}

// Stored is one scenario of a suite.
type Stored struct {
	ID           uuid.UUID `json:"id"`
	Name         string    `json:"name"`
	Version      int32     `json:"version"`
	By           string    `json:"by"`
	At           time.Time `json:"at"`
	Conversation uuid.UUID `json:"conversation,omitzero" doc:"The conversation that it was made of, and is deleted with."`
	Source       string    `json:"source,omitempty" doc:"Its YAML. A list leaves it out."`
}

// IsPrivate reports whether the scenario belongs to a conversation.
func (s Stored) IsPrivate() bool { return s.Conversation != uuid.Nil }

// List returns the scenarios in the order of their names.
func (s Suite) List(ctx context.Context) ([]Stored, error) {
	all, err := s.all(ctx, s.Apps.DB.Queries)
	return slices.DeleteFunc(all, s.hides), err
}

func (s Suite) hides(stored Stored) bool { return stored.IsPrivate() && !s.ReadsConversations }

func (s Suite) all(ctx context.Context, q *store.Queries) (all []Stored, err error) {
	rows, err := q.ScenarioList(ctx, s.App.ID)
	for _, row := range rows {
		all = append(all, Stored{ID: row.ID, Name: row.Name, Version: row.Version, By: row.SavedBy, At: row.SavedAt.UTC(), Conversation: row.ThreadID.Bytes})
	}
	return all, err
}

// Get returns a scenario with its source. Reading one that belongs to a conversation is audited as reading that.
func (s Suite) Get(ctx context.Context, scenario uuid.UUID) (Stored, error) {
	row, err := s.Apps.DB.ScenarioGet(ctx, store.ScenarioGetParams{AppID: s.App.ID, ID: scenario})
	stored := Stored{ID: scenario, Name: row.Name, Version: row.Version, By: row.SavedBy, At: row.SavedAt.UTC(), Conversation: row.ThreadID.Bytes}
	if errors.Is(err, pgx.ErrNoRows) || s.hides(stored) {
		return Stored{}, errNotFound
	}
	if err == nil && stored.IsPrivate() {
		err = s.auditReading(ctx, stored.Conversation)
	}
	if err != nil {
		return Stored{}, err
	}
	err = json.Unmarshal(row.Source, &stored.Source)
	return stored, err
}

func (s Suite) auditReading(ctx context.Context, conversation uuid.UUID) error {
	owner, err := s.Apps.DB.ThreadOwner(ctx, store.ThreadOwnerParams{ID: conversation, AppID: s.App.ID})
	if err != nil {
		return err
	}
	read := audit.Event{At: s.Apps.Now(), Type: audit.Read, Actor: s.By, Org: owner.Org, Thread: owner.Key, Conversation: conversation}
	return audit.Record(ctx, s.App.ID, read)(s.Apps.DB.Queries)
}

// Save adds a scenario, or if it has an id, replaces the one with that id and version. Detach frees it from its conversation.
func (s Suite) Save(ctx context.Context, scenario Stored, detach bool) error {
	parsed, err := s.parse(scenario.Source)
	if err != nil {
		return err
	}
	scenario.Name = parsed.Name
	return s.change(ctx, "scenario_saved", func(q *store.Queries, all []Stored) error {
		if scenario.ID == uuid.Nil {
			scenario.ID = uuid.New()
			return s.insert(ctx, q, all, scenario, session.Timeline{})
		}
		switch i := slices.IndexFunc(all, func(other Stored) bool { return other.ID == scenario.ID }); {
		case i < 0 || s.hides(all[i]):
			return errNotFound
		case all[i].Version != scenario.Version:
			return fault.New(fault.Conflict, "change_stale", "Nothing was saved, because %s has changed this scenario since you opened it. Compare the two, and save again.", all[i].By)
		}
		if detach {
			if err := q.ScenarioDetach(ctx, store.ScenarioDetachParams{AppID: s.App.ID, ID: scenario.ID}); err != nil {
				return err
			}
		}
		return s.update(ctx, q, all, scenario)
	})
}

// SaveFile stores all the scenarios of a file or none. Each replaces the one of its name, and the others stay.
func (s Suite) SaveFile(ctx context.Context, file []byte) error {
	if _, err := Parse(file); err != nil {
		return errInvalid(err)
	}
	root, _ := configfile.ReadTree(file, MaxFileBytes) // Parse has read it.
	var scenarios []Stored
	for _, item := range root.Get("scenarios").Items() {
		scenario := Stored{ID: uuid.New()}
		var err error
		if scenario.Source, err = yamlOf(item); err != nil {
			return err
		}
		parsed, err := s.parse(scenario.Source)
		if err != nil {
			return err
		}
		if scenario.Name = parsed.Name; slices.ContainsFunc(scenarios, scenario.isNamesake) {
			return errNameTaken(scenario.Name)
		}
		if scenarios = append(scenarios, scenario); len(scenarios) > maxStored {
			return errFull
		}
	}
	return s.change(ctx, "scenario_saved", func(q *store.Queries, all []Stored) (err error) {
		for _, scenario := range scenarios {
			if i := slices.IndexFunc(all, scenario.isNamesake); i >= 0 && !all[i].IsPrivate() {
				scenario.ID = all[i].ID
				err = s.update(ctx, q, all, scenario)
			} else {
				err, all = s.insert(ctx, q, all, scenario, session.Timeline{}), append(all, scenario)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Delete removes a scenario.
func (s Suite) Delete(ctx context.Context, scenario uuid.UUID) error {
	return s.change(ctx, "scenario_deleted", func(q *store.Queries, all []Stored) error {
		if !slices.ContainsFunc(all, func(other Stored) bool { return other.ID == scenario && !s.hides(other) }) {
			return errNotFound
		}
		return q.ScenarioDelete(ctx, store.ScenarioDeleteParams{AppID: s.App.ID, ID: scenario})
	})
}

// change runs edit while no other can change the suite. Its audit event names no scenario, since a name may quote a user.
func (s Suite) change(ctx context.Context, status string, edit func(*store.Queries, []Stored) error) error {
	return pgx.BeginFunc(ctx, s.Apps.DB.Pool, func(tx pgx.Tx) error {
		q := s.Apps.DB.WithTx(tx)
		if err := q.ScenarioHold(ctx, s.App.ID); err != nil {
			return err
		}
		all, err := s.all(ctx, q)
		if err != nil {
			return err
		}
		if err := edit(q, all); err != nil {
			return err
		}
		return audit.Record(ctx, s.App.ID, audit.Event{At: s.Apps.Now(), Type: audit.App, Actor: s.By, Status: status})(q)
	})
}

func (s Stored) isNamesake(other Stored) bool { return other.Name == s.Name && other.ID != s.ID }

// insert adds a scenario. Of is the conversation that it belongs to, or zero.
func (s Suite) insert(ctx context.Context, q *store.Queries, all []Stored, scenario Stored, of session.Timeline) error {
	if len(all) >= maxStored {
		return errFull
	} else if slices.ContainsFunc(all, scenario.isNamesake) {
		return errNameTaken(scenario.Name)
	}
	row := store.ScenarioInsertParams{
		ID: scenario.ID, AppID: s.App.ID, Name: scenario.Name, Source: store.Document(scenario.Source), SavedBy: s.By, SavedAt: s.Apps.Now(), Org: of.Org, Sub: of.Sub,
	}
	row.ThreadID.Bytes, row.ThreadID.Valid = of.ID, of.ID != uuid.Nil
	return q.ScenarioInsert(ctx, row)
}

func (s Suite) update(ctx context.Context, q *store.Queries, all []Stored, scenario Stored) error {
	if slices.ContainsFunc(all, scenario.isNamesake) {
		return errNameTaken(scenario.Name)
	}
	return q.ScenarioUpdate(ctx, store.ScenarioUpdateParams{
		ID: scenario.ID, AppID: s.App.ID, Name: scenario.Name, Source: store.Document(scenario.Source), SavedBy: s.By, SavedAt: s.Apps.Now(),
	})
}

// parse reads one scenario, and checks its names against the registry.
func (s Suite) parse(source string) (Scenario, error) {
	root, err := configfile.ReadTree([]byte(source), maxSourceBytes)
	if err != nil {
		return Scenario{}, errInvalid(err)
	}
	var r reader
	parsed := r.scenario(r.only(root))
	if parsed.Name != "" && !id.Valid(parsed.Name) {
		r.refuse(root, "a name holds %d bytes at most, on one line", id.MaxBytes)
	}
	if r.problems != nil {
		return parsed, errInvalid(r.problems)
	}
	if unknown := parsed.unknownNames(s.App.Live.Revision); unknown != nil {
		return parsed, errInvalid(errors.Join(unknown...))
	}
	return parsed, nil
}

func yamlOf(scenario registry.Tree) (string, error) {
	var out bytes.Buffer
	err := configfile.WriteYAML(&out, configfile.YAMLOf(scenario))
	return out.String(), err
}

var errFull = fault.New(fault.Invalid, "scenario_invalid", "An app stores %d scenarios at most. Delete some first.", maxStored)

func errInvalid(cause error) error {
	return fault.New(fault.Invalid, "scenario_invalid", "The scenario is not valid: %v", cause)
}

func errNameTaken(name string) error {
	return fault.New(fault.Conflict, "scenario_name_taken", "Another scenario is named %q. Give this one another name.", name)
}
