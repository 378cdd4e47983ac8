package audit_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var began = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record stores events in a new database, with ids that count from 1.
func record(t *testing.T, events ...audit.Event) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), pgtest.URL(t))
	check(t, err)
	t.Cleanup(db.Close)
	var steps []store.Step
	for _, event := range events {
		steps = append(steps, audit.Record(t.Context(), "shop", event))
	}
	check(t, db.Pipeline(t.Context(), steps...))
	return db
}

func searchAll(t *testing.T, db *store.DB, filter audit.Filter) (ids []int64, pages int) {
	t.Helper()
	for from := (audit.Cursor{}); pages == 0 || !from.IsZero(); pages++ {
		page, err := audit.Search(t.Context(), db, "shop", filter, from, 40)
		check(t, err)
		for _, event := range page.Events {
			ids = append(ids, event.ID)
		}
		from, err = audit.ParseCursor(page.Next.String())
		check(t, err)
	}
	return ids, pages
}

func TestPagesHoldEachMatchOnce(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	oneOf := func(values ...string) string { return values[random.IntN(len(values))] }
	events := make([]audit.Event, 3000)
	for i := range events {
		events[i] = audit.Event{
			// Many events share a time, so pages end in the midst of them.
			At: began.Add(time.Duration(i/7) * time.Second), Type: oneOf(audit.Call, audit.Call, audit.Call, audit.Trial, audit.Override),
			Actor: fmt.Sprint("user", i%2), Action: fmt.Sprint("action", i%2), Org: oneOf("", "acme"), Status: oneOf("succeeded", "failed"),
			Detail: audit.Detail{Arguments: store.Document(oneOf("red", "blue"))},
		}
	}
	db := record(t, events...)

	for range 40 {
		f := audit.Filter{
			Type: oneOf("", audit.Call, audit.Override), Actor: oneOf("", "user0"), Action: oneOf("", "action0", "action1"), Org: oneOf("", "acme"),
			Status: oneOf("", "failed"), Search: oneOf("", "red"),
			Since: began.Add(time.Duration(random.IntN(50)) * time.Second), Until: began.Add(time.Duration(400+random.IntN(50)) * time.Second),
		}
		is := func(wanted, value string) bool { return wanted == "" || wanted == value }
		var want []int64
		for i, e := range slices.Backward(events) {
			if e.Type != audit.Trial && is(f.Type, e.Type) && is(f.Actor, e.Actor) && is(f.Action, e.Action) && is(f.Org, e.Org) && is(f.Status, e.Status) &&
				(f.Search == "" || e.Type == audit.Call && string(e.Arguments) == `"red"`) && !e.At.Before(f.Since) && e.At.Before(f.Until) {
				want = append(want, int64(i+1))
			}
		}
		if got, _ := searchAll(t, db, f); !slices.Equal(got, want) {
			t.Fatalf("%+v gives %d events, want %d", f, len(got), len(want))
		}
	}
	if ids, pages := searchAll(t, db, audit.Filter{Actor: "user0", Action: "action1"}); len(ids) != 0 || pages != 2 {
		t.Errorf("filters that never meet gave %d events in %d pages, want the search to pause once", len(ids), pages)
	}

	var out bytes.Buffer
	check(t, audit.Export{App: "shop", Format: audit.JSONLines}.Write(t.Context(), db, &out))
	all, _ := searchAll(t, db, audit.Filter{})
	if lines := bytes.Count(out.Bytes(), []byte("\n")); lines != len(all) || bytes.Contains(out.Bytes(), []byte("arguments")) {
		t.Errorf("the export has %d lines, want %d and no arguments", lines, len(all))
	}
}

func TestALateOutcomeSettlesAnUnknownCall(t *testing.T) {
	t.Parallel()
	thread := uuid.New()
	call := func(id, status string) audit.Event {
		return audit.Event{At: began, Type: audit.Call, Conversation: thread, Call: id, Status: status}
	}
	db := record(t, call("a", "unknown"), call("b", "unknown"), call("a", "succeeded"))
	if ids, _ := searchAll(t, db, audit.Filter{Unresolved: true}); !slices.Equal(ids, []int64{2}) {
		t.Errorf("the unresolved events are %v, want only b's", ids)
	}
	if audit.Resolve(t.Context(), db, "shop", 1, "ada", "done", began) == nil {
		t.Error("a settled call was resolved")
	}
	if audit.Resolve(t.Context(), db, "other", 2, "ada", "done", began) == nil {
		t.Error("a call was resolved through another app")
	}
}
