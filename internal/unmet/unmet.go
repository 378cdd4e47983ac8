// Package unmet counts the requests that the assistant had no action or no answer for, so that a team can see what to
// build next. The model notes each in its reply, and code alone works out whether something hidden would have met it.
package unmet

import (
	"context"
	"hash/fnv"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/knowledge"
	"github.com/sayso-dev/sayso/internal/search"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session"
	"github.com/sayso-dev/sayso/session/masked"
)

// recentNeeds is how many of an app's latest needs a new one may join the topic of.
const recentNeeds = 2000

// Service records unmet requests and reports on them.
type Service struct {
	DB        *store.DB
	Apps      *apps.Service
	Sessions  *session.Service
	Threads   *masked.Reader
	Knowledge *knowledge.Service
	Now       func() time.Time
}

// Record returns the step that counts the need of a reply. Counting it again changes only its topic.
func (s *Service) Record(ctx context.Context, app *apps.App, thread uuid.UUID, org string, reply masked.Message) (store.Step, error) {
	stems := search.StemsOf(search.Text(reply.Unmet))
	known, err := s.DB.UnmetListTopics(ctx, store.UnmetListTopicsParams{AppID: app.ID, Stems: stems, Most: recentNeeds})
	if err != nil {
		return nil, err
	}
	hidden, offered, err := s.findFit(ctx, app, reply)
	return store.Exec(ctx, (*store.Queries).UnmetSave, store.UnmetSaveParams{
		ThreadID: thread, Position: reply.Position, AppID: app.ID, At: reply.At, Org: org, Sub: reply.Sub,
		Stems: append([]int64{}, stems...), Topic: topicOf(stems, known), Action: hidden.Action, Source: hidden.Source, Why: store.Text(hidden.Why),
		Offered: offered,
	}), err
}

// topicOf puts a need in the known topic whose words are most like its own, if more than half of all their words are in
// both. Otherwise it founds a topic. Only founders are compared, or a topic could drift one word at a time.
func topicOf(stems search.Stems, known []store.UnmetListTopicsRow) int64 {
	topic, best := foundedBy(stems), 0.5
	for _, need := range known {
		shared := stems.Shared(need.Stems)
		likeness := float64(shared) / float64(len(stems)+len(need.Stems)-shared)
		if likeness > best && need.Topic == foundedBy(need.Stems) {
			topic, best = need.Topic, likeness
		}
	}
	return topic
}

func foundedBy(stems search.Stems) int64 {
	hash := fnv.New64a()
	hash.Write(store.Document(stems))
	return int64(hash.Sum64())
}
