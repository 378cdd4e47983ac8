package scenario

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/citation"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
	"github.com/sayso-dev/sayso/session"
)

const (
	maxRecordedSteps       = 20
	maxRecordedResultBytes = 8 << 10
	recordedReplyWords     = 5
)

// Record makes a scenario of a conversation's masked timeline, and returns its id. If there is one already, it returns that.
func (s Suite) Record(ctx context.Context, conversation uuid.UUID) (scenario uuid.UUID, err error) {
	if !s.ReadsConversations {
		return scenario, fault.New(fault.Forbidden, "right_missing", "This takes the right to read conversations.")
	}
	timeline, err := s.Sessions.Timeline(ctx, s.App, conversation, s.By, session.Place{})
	if err != nil {
		return scenario, err
	}
	if timeline.Sub == "" {
		return scenario, fault.New(fault.Invalid, "scenario_invalid", "A scenario has one user, and this thread is shared. Write the scenario by hand.")
	}
	recorded := record(timeline, s.App.Live.Revision)
	if len(recorded.Steps) == 0 {
		return scenario, fault.New(fault.Invalid, "scenario_invalid", "This conversation starts with nothing that a scenario can play. Write the scenario by hand.")
	}
	stored := Stored{ID: uuid.New(), Name: recorded.Name}
	tree, err := registry.ReadJSON(store.Document(recorded))
	if err == nil {
		stored.Source, err = yamlOf(tree)
	}
	if err == nil {
		_, err = s.parse(stored.Source)
	}
	if err != nil {
		return scenario, err
	}
	err = s.change(ctx, "scenario_saved", func(q *store.Queries, all []Stored) error {
		if i := slices.IndexFunc(all, func(other Stored) bool { return other.Conversation == conversation }); i >= 0 {
			stored.ID = all[i].ID
			return nil
		}
		return s.insert(ctx, q, all, stored, timeline)
	})
	return stored.ID, err
}

// recording is a scenario in the form in which it is written.
type recording struct {
	Name        string                    `json:"name"`
	User        map[string]string         `json:"user,omitempty"`
	Permissions []string                  `json:"permissions,omitempty"`
	Level       *risk.Level               `json:"level,omitzero"`
	Assistant   string                    `json:"assistant,omitempty"`
	Results     map[string]jsontext.Value `json:"results,omitempty"`
	Steps       []recordedStep            `json:"steps"`
	Expect      []recordedCall            `json:"expect,omitempty"`
}

type recordedStep struct {
	Say    string              `json:"say,omitempty"`
	Tap    string              `json:"tap,omitempty"`
	Choose string              `json:"choose,omitempty"`
	Reply  map[string][]string `json:"reply,omitempty"`
}

type recordedCall struct {
	Action    string                    `json:"action"`
	Arguments map[string]jsontext.Value `json:"arguments,omitempty"`
	Outcome   string                    `json:"outcome,omitempty"`
}

// record expects what happened. It ends ahead of the first thing that it cannot write as a step.
func record(timeline session.Timeline, published *registry.Revision) recording {
	r := recording{Name: "Conversation " + timeline.ID.String()[:8], Results: map[string]jsontext.Value{}}
	if timeline.Org != "" {
		r.User = map[string]string{"org": timeline.Org}
	}
	var reply string
	for _, moment := range timeline.Moments {
		isSaid := moment.Role == "user" || moment.Role == "answer"
		isOneTooMany := isSaid && len(r.Steps) >= maxRecordedSteps
		if isOneTooMany || moment.Files != nil || moment.Routine || slices.ContainsFunc(moment.Calls, cannotBePlayed) {
			break
		}
		if access := moment.Access; access != nil && r.Permissions == nil && r.Level == nil {
			r.Permissions = access.Permissions
			if published.HasLevels() && len(access.Assistants) > 0 {
				r.Level, r.Assistant = &access.Live.Level, access.Assistants[0]
			}
		}
		if isSaid {
			r.Steps, reply = append(r.Steps, recordedStep{Say: moment.Text}), ""
		} else if moment.Role == "model" && !moment.Nested && len(r.Steps) > 0 {
			reply = moment.Text
			r.Steps[len(r.Steps)-1].expectCitations(reply)
		}
		for _, c := range moment.Calls {
			if moment.Role == "model" {
				r.add(c, published)
			}
		}
	}
	r.expectWordsIfNothingElse(reply)
	return r
}

func cannotBePlayed(c session.CallRecord) bool {
	return slices.ContainsFunc(c.Events, func(e audit.Event) bool { return e.EditedTo != "" || e.Batch != "" || e.Status == "connected" })
}

// add records a call of the model's, with the tap that it got.
func (r *recording) add(c session.CallRecord, published *registry.Revision) {
	result := decode[map[string]jsontext.Value](c.Result)["result"]
	if slices.ContainsFunc(c.Events, func(e audit.Event) bool { return e.Method == risk.Tapped }) {
		step := recordedStep{Tap: "approve"}
		if c.Status == "declined" && c.Approval == nil {
			step.Tap = "decline"
		} else if c.Action == "sayso_ask_user" {
			step = recordedStep{Choose: decode[map[string]string](result)["choice"]}
		}
		r.Steps = append(r.Steps, step)
	}
	action := published.Action(c.Action)
	if action == nil || c.Status == "invalid" {
		return
	}
	expected := recordedCall{Action: c.Action, Arguments: decode[map[string]jsontext.Value](jsontext.Value(c.Arguments))}
	for name, value := range expected.Arguments {
		if strings.Contains(string(value), registry.Masked) || action.CheckArgumentName(name) != nil {
			delete(expected.Arguments, name)
		}
	}
	if c.Approval != nil {
		expected.Outcome = "pending"
	} else if slices.Contains([]string{"declined", "denied", "withdrawn"}, c.Status) {
		expected.Outcome = c.Status
	}
	r.Expect = append(r.Expect, expected)
	if result != nil && r.Results[c.Action] == nil && len(result) <= maxRecordedResultBytes {
		r.Results[c.Action] = result
	}
}

// expectCitations expects the pages that a reply to the step cited.
func (s *recordedStep) expectCitations(reply string) {
	for _, source := range citation.Find(reply) {
		if title := source.Page().Title; !slices.Contains(s.Reply["cites"], title) {
			s.Reply = map[string][]string{"cites": append(s.Reply["cites"], title)}
		}
	}
}

// expectWordsIfNothingElse expects the first words of the last reply, in a scenario that could not otherwise fail.
func (r *recording) expectWordsIfNothingElse(reply string) {
	checksReply := slices.ContainsFunc(r.Steps, func(s recordedStep) bool { return s.Reply != nil })
	if words := strings.Fields(reply); r.Expect == nil && !checksReply && len(words) > 0 {
		r.Steps[len(r.Steps)-1].Reply = map[string][]string{"contains": {strings.Join(words[:min(len(words), recordedReplyWords)], " ")}}
	}
}
