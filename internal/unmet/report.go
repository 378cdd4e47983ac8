package unmet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/masked"
)

const (
	// MaxRequests is how many of the newest requests a report counts, so that its cost does not grow with the app.
	MaxRequests = 10_000
	// PageSize is how many groups a report names. Each name takes a reading of one thread.
	PageSize = 20

	maxDays     = 365
	maxExamples = 5
)

// Why a request was not met.
const (
	// CauseMissing means that nothing was found which fits the need and was hidden.
	CauseMissing = "missing"
	CauseHidden  = "hidden"
)

// Query chooses requests. An empty Org or Cause matches all.
type Query struct {
	Days       int
	Org, Cause string
	// Page counts from 1.
	Page int
}

// Report is a page of the groups of unmet requests.
type Report struct {
	Groups    []Group `json:"groups" doc:"Those that the most people asked for come first."`
	Requests  int     `json:"requests" doc:"How many are in the groups of all pages."`
	Pages     int     `json:"pages"`
	Truncated bool    `json:"truncated" doc:"Only the newest 10,000 requests of these days were counted."`
}

// Group is the requests that asked for the same thing, and were not met for the same cause.
type Group struct {
	Need     string    `json:"need" doc:"The model's words for the latest request, with sensitive values masked."`
	Cause    string    `json:"cause" enum:"missing,hidden"`
	Hidden   *Hidden   `json:"hidden,omitzero"`
	Offered  string    `json:"offered,omitempty" doc:"An action that seems to fit, and that the latest user who asked could have used."`
	Requests int       `json:"requests"`
	People   int       `json:"people"`
	Orgs     int       `json:"orgs"`
	Latest   []Example `json:"latest" doc:"Up to five, each in another conversation, newest first."`
}

// Example is a reply that noted a need.
type Example struct {
	Conversation uuid.UUID `json:"conversation"`
	Position     int32     `json:"position"`
	At           time.Time `json:"at"`
}

func (q Query) check() error {
	if q.Days < 1 || q.Days > maxDays || q.Page < 1 || !slices.Contains([]string{"", CauseMissing, CauseHidden}, q.Cause) {
		return fault.New(fault.Invalid, "query_invalid", "Ask for 1 to %d days, a page from 1 up, and the cause %s or %s, or none.", maxDays, CauseMissing, CauseHidden)
	}
	return nil
}

// Read returns a report to someone who may read conversations. The needs come from those, so the reading is audited first.
func (s *Service) Read(ctx context.Context, app *apps.App, reader string, query Query) (Report, error) {
	if err := query.check(); err != nil {
		return Report{}, err
	}
	now, org := s.Now(), store.Text(query.Org)
	read := audit.Event{At: now, Type: audit.Read, Actor: reader, Org: org, Status: "unmet_read"}
	if err := audit.Record(ctx, app.ID, read)(s.DB.Queries); err != nil {
		return Report{}, err
	}
	rows, err := s.DB.UnmetListRecent(ctx, store.UnmetListRecentParams{AppID: app.ID, Org: org, Since: now.AddDate(0, 0, -query.Days), Most: MaxRequests + 1})
	if err != nil {
		return Report{}, err
	}
	groups := slices.DeleteFunc(groupsOf(rows[:min(len(rows), MaxRequests)]), func(g Group) bool { return query.Cause != "" && g.Cause != query.Cause })
	report := Report{Pages: (len(groups) + PageSize - 1) / PageSize, Truncated: len(rows) > MaxRequests}
	for _, group := range groups {
		report.Requests += group.Requests
	}
	if query.Page <= report.Pages {
		report.Groups = groups[(query.Page-1)*PageSize : min(query.Page*PageSize, len(groups))]
	}
	for i := range report.Groups {
		if report.Groups[i].Need, err = s.needOf(ctx, app, report.Groups[i].Latest[0]); err != nil {
			return Report{}, err
		}
	}
	// A thread may have been deleted or erased since its row was read.
	report.Groups = slices.DeleteFunc(report.Groups, func(g Group) bool { return g.Need == "" })
	return report, nil
}

// groupsOf takes requests newest first, and returns their groups without names.
func groupsOf(requests []store.UnmetListRecentRow) (groups []Group) {
	type (
		key struct {
			topic          int64
			action, source string
		}
		personIn struct {
			group  int
			person int64
		}
		orgIn struct {
			group int
			org   string
		}
	)
	places, people, orgs := map[key]int{}, map[personIn]bool{}, map[orgIn]bool{}
	for _, request := range requests {
		k := key{request.Topic, request.Action, request.Source}
		place, known := places[k]
		if !known {
			place, places[k] = len(groups), len(groups)
			groups = append(groups, newGroup(request))
		}
		group := &groups[place]
		group.Requests++
		isListed := slices.ContainsFunc(group.Latest, func(e Example) bool { return e.Conversation == request.ThreadID })
		if !isListed && len(group.Latest) < maxExamples {
			group.Latest = append(group.Latest, Example{request.ThreadID, request.Position, request.At.UTC()})
		}
		if person := (personIn{place, request.Person}); !people[person] {
			people[person] = true
			group.People++
		}
		if org := (orgIn{place, request.Org}); request.Org != "" && !orgs[org] {
			orgs[org] = true
			group.Orgs++
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(b.People-a.People, b.Requests-a.Requests) })
	return groups
}

func newGroup(latest store.UnmetListRecentRow) Group {
	if latest.Action == "" && latest.Source == "" {
		return Group{Cause: CauseMissing, Offered: latest.Offered}
	}
	return Group{Cause: CauseHidden, Hidden: &Hidden{latest.Action, latest.Source, latest.Why}}
}

// needOf reads a need from its thread each time, so that a value is masked in it as soon as it is known to be sensitive.
func (s *Service) needOf(ctx context.Context, app *apps.App, example Example) (need string, err error) {
	err = s.Threads.Each(ctx, app, example.Conversation, func(m masked.Message) bool {
		if m.Position == example.Position {
			need = m.Unmet
		}
		return m.Position < example.Position
	})
	return need, err
}
