package history

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/approval/queue"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/conversations"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/internal/wording/effect"
)

const (
	maxMarks     = 100
	shownActions = 10
	shownRecent  = 6
)

type overview struct {
	usage.Report
	axis    axis
	tasks   checklist
	unknown string
	// approvals has the request that has waited longest, if any waits.
	approvals []store.ApprovalListOfAppRow
	changes   []audit.Event
	// moreChanges means that the range has older changes than those that are marked.
	moreChanges bool
	ratings     []conversations.Rating
	// rewording is nil if the wording has never been changed.
	rewording *effect.Comparison
}

func showOverview(r *ui.Request) error {
	tasks, err := readChecklist(r)
	if err != nil {
		return err
	}
	if r.Header.Get("Sayso-Poll") != "" {
		if tasks.complete() {
			return r.Fragment(http.StatusOK, setUpDone(r))
		}
		return r.Fragment(http.StatusOK, setUp(tasks))
	}
	over, err := usage.RangeNamed(cmp.Or(param(r, "range"), "7d"))
	if err != nil {
		return err
	}
	o := overview{tasks: tasks}
	if o.Report, err = usage.Read(r.Context(), r.DB, r.App.ID, over, r.Now()); err != nil {
		return err
	}
	if o.unknown, err = countUnknown(r); err != nil {
		return err
	}
	if o.approvals, _, err = queue.Waiting(r.Context(), r.DB, r.App.ID, r.Now(), 1); err != nil {
		return err
	}
	changes, err := audit.Search(r.Context(), r.DB, r.App.ID, audit.Filter{Type: audit.Change, Since: o.Total.Start}, audit.Cursor{}, maxMarks)
	if err != nil {
		return err
	}
	o.changes, o.moreChanges = slices.DeleteFunc(changes.Events, func(e audit.Event) bool { return !steersAssistant(e) }), !changes.Next.IsZero()
	if o.rewording, err = compareWording(r); err != nil {
		return err
	}
	o.axis = newAxis(over, o.Total.Start, o.changes)
	if r.Can(accounts.ReadConversations) {
		if o.ratings, err = conversations.RecentRatings(r.Context(), r.DB, r.Sessions, r.App, shownRecent); err != nil {
			return err
		}
	}
	return r.Page(ui.Page{Title: "Overview", Assets: assets}, overviewPage(r, o))
}

func steersAssistant(e audit.Event) bool {
	return e.Type == audit.Publish || e.Type == audit.Override || slices.Contains([]string{"paused", "resumed", "org_paused", "org_resumed"}, e.Status)
}

func (o overview) idle() bool { return o.Total.Turns+o.Total.AgentCalls+sum(o.Total.Calls) == 0 }

// topActions returns the actions with the most calls, declines or failures.
func (o overview) topActions(by string) []usage.ActionUsage {
	actions := slices.Clone(o.Actions)
	switch by {
	case "declines":
		slices.SortStableFunc(actions, func(a, b usage.ActionUsage) int { return cmp.Compare(b.Declines, a.Declines) })
	case "failures":
		slices.SortStableFunc(actions, func(a, b usage.ActionUsage) int { return cmp.Compare(b.Failures, a.Failures) })
	}
	return actions[:min(len(actions), shownActions)]
}

func sum(counts map[string]int64) (total int64) {
	for _, n := range counts {
		total += n
	}
	return total
}

func failures(p usage.Period) int64 { return p.Calls["failed"] + p.Calls["unknown"] }

func (o overview) charts() []chart {
	type period = usage.Period
	plot := func(name, ink string, value func(period) int64) series {
		s := series{name: name, ink: ink}
		for _, p := range o.Periods {
			s.values = append(s.values, value(p))
		}
		return s
	}
	bars := func(title, headline string, series ...series) chart {
		return chart{title: title, headline: headline, exact: count, short: compact, series: series}
	}
	lines := func(title string, of func(period) usage.Latency) chart {
		return chart{title: title, headline: "median " + latency(of(o.Total).Median), lines: true, exact: latency, short: duration, series: []series{
			plot("Median", "main", func(p period) int64 { return of(p).Median }),
			plot("95th percentile", "faint", func(p period) int64 { return of(p).P95 }),
		}}
	}
	total := o.Total
	return []chart{
		bars("Turns", count(total.Turns), plot("Turns", "main", func(p period) int64 { return p.Turns })),
		bars("Calls", count(sum(total.Calls)),
			plot("Succeeded", "main", func(p period) int64 { return p.Calls["succeeded"] }),
			plot("Did not run", "faint", func(p period) int64 { return sum(p.Calls) - p.Calls["succeeded"] - failures(p) }),
			plot("Failed or unknown", "alarm", failures)),
		bars("Cards", count(sum(total.Cards)),
			plot("Approved", "main", func(p period) int64 { return p.Cards["approved"] }),
			plot("Closed otherwise", "faint", func(p period) int64 { return sum(p.Cards) - p.Cards["approved"] - p.Cards["declined"] }),
			plot("Declined", "caution", func(p period) int64 { return p.Cards["declined"] })),
		bars("Failures", count(failures(total)+total.ModelFailures),
			plot("Failed calls", "alarm", func(p period) int64 { return p.Calls["failed"] }),
			plot("Model requests", "faint", func(p period) int64 { return p.ModelFailures }),
			plot("Unknown calls", "caution", func(p period) int64 { return p.Calls["unknown"] })),
		lines("Model: first text", func(p period) usage.Latency { return p.FirstText }),
		lines("Model: whole reply", func(p period) usage.Latency { return p.Reply }),
		lines("Backend: delivery", func(p period) usage.Latency { return p.Delivery }),
		bars("Tokens", compact(total.InputTokens+total.OutputTokens),
			plot("Input", "main", func(p period) int64 { return p.InputTokens }),
			plot("Output", "faint", func(p period) int64 { return p.OutputTokens })),
		bars("Input from the cache", rate(total.CachedTokens, total.InputTokens),
			plot("Read from the cache", "main", func(p period) int64 { return p.CachedTokens }),
			plot("Not cached", "faint", func(p period) int64 { return p.InputTokens - p.CachedTokens - p.CacheWrittenTokens }),
			plot("Written to the cache", "caution", func(p period) int64 { return p.CacheWrittenTokens })),
	}
}
