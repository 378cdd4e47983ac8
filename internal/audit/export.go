package audit

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/sayso-dev/sayso/internal/download"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/spreadsheet"
	"github.com/sayso-dev/sayso/internal/store"
)

// The formats of an export.
const (
	CSV       = "csv"
	JSONLines = "jsonl"
)

// exportPage is how many events an export holds in memory.
const exportPage = 500

var mediaTypes = map[string]string{CSV: "text/csv; charset=utf-8", JSONLines: "application/jsonl"}

// Export is a request for every event that matches a filter.
type Export struct {
	App    string
	Filter Filter
	Format string
	// Private includes what WithoutPrivateData leaves out.
	Private bool
	By      string
}

// Begin checks the request, and audits it if it is for private data. Call it first.
func (e Export) Begin(ctx context.Context, db *store.DB, now time.Time) error {
	if mediaTypes[e.Format] == "" {
		return fault.New(fault.Invalid, "format_invalid", "The format of an export is csv or jsonl.")
	}
	if _, err := e.Filter.plan(e.App); err != nil || !e.Private {
		return err
	}
	return Record(ctx, e.App, Event{At: now, Type: Read, Actor: e.By, Status: "exported"})(db.Queries)
}

// Serve sends the export as a download.
func (e Export) Serve(ctx context.Context, db *store.DB, w http.ResponseWriter, log *slog.Logger) {
	file := download.File{App: e.App, Name: "audit." + e.Format, MediaType: mediaTypes[e.Format]}
	download.Serve(w, log, file, func(out io.Writer) error { return e.Write(ctx, db, out) })
}

// Write streams the events, newest first. It holds no connection to Postgres while it waits for w.
func (e Export) Write(ctx context.Context, db *store.DB, w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	write := func(event Event) error {
		_, err := out.Write(append(store.Document(event), '\n'))
		return err
	}
	if e.Format == CSV {
		write = startCSV(out)
	}
	for from := (Cursor{}); ; {
		page, err := Search(ctx, db, e.App, e.Filter, from, exportPage)
		if err != nil {
			return err
		}
		for _, event := range page.Events {
			if !e.Private {
				event = event.WithoutPrivateData()
			}
			event.Explanation = event.Why()
			if err := write(event); err != nil {
				return err
			}
		}
		if from = page.Next; from.IsZero() {
			return out.Flush()
		}
	}
}

// startCSV writes the head of a table. Errors are kept by out, which the csv writer takes as its own buffer.
func startCSV(out *bufio.Writer) func(Event) error {
	table := spreadsheet.Start(out,
		"id", "at", "revision", "http_status", "milliseconds",
		"type", "actor", "org", "thread", "call", "action", "status", "method", "reason", "explanation", "arguments", "card", "change",
		"assistant", "grant", "provenance", "undoes", "agent",
	)
	return func(e Event) error {
		row := []string{strconv.FormatInt(e.ID, 10), e.At.Format(time.RFC3339Nano), strconv.Itoa(int(e.Revision)), "", ""}
		if e.Delivery != nil {
			row[3], row[4] = strconv.Itoa(e.Delivery.HTTPStatus), strconv.FormatInt(e.Delivery.Milliseconds, 10)
		}
		var provenance, agent string
		if e.Agent != nil {
			agent = e.Agent.Name
		}
		if e.Provenance != nil {
			provenance = string(store.Document(e.Provenance))
		}
		for _, text := range []string{
			e.Type, e.Actor, e.Org, e.Thread, e.Call, e.Action, e.Status, string(e.Method), e.Reason, e.Explanation,
			string(e.Arguments), string(e.Card), string(e.Change), e.Assistant, e.Grant, provenance, e.Undoes, agent,
		} {
			row = append(row, spreadsheet.Text(text))
		}
		return table.Write(row)
	}
}
