package userdata

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/download"
	"github.com/sayso-dev/sayso/internal/feedback"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/mask/carried"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session"
)

// line is one line of an export.
type line struct {
	// Kind is "user", "threads", "sharedThreads", "audit", "fileData" or one of Tables.
	Kind string `json:"kind"`
	Data any    `json:"data"`
}

// BeginExport checks the request and audits it. Call it before ServeExport.
func (r Request) BeginExport(ctx context.Context) error {
	if err := r.check(ctx); err != nil {
		return err
	}
	event := audit.Event{At: r.now(), Type: audit.Read, Actor: r.By, Org: r.Org, Status: "user_exported", Detail: r.exportDetail()}
	return audit.Record(ctx, r.App, event)(r.db().Queries)
}

func (r Request) exportDetail() audit.Detail { return audit.Detail{Change: store.Document(r.User)} }

// ServeExport sends the user's data as a download of JSON Lines.
func (r Request) ServeExport(ctx context.Context, w http.ResponseWriter, log *slog.Logger) {
	file := download.File{App: r.App, Name: "user.jsonl", MediaType: "application/jsonl"}
	download.Serve(w, log, file, func(out io.Writer) error { return r.export(ctx, out) })
}

// export holds no connection to Postgres while it waits for w.
func (r Request) export(ctx context.Context, w io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	out := bufio.NewWriter(w)
	// The writer keeps its first error for Flush.
	write := func(kind string, data any) { _, _ = out.Write(append(store.Document(line{kind, data}), '\n')) }
	write("user", r.User)
	if err := r.exportThreads(ctx, write); err != nil {
		return err
	}
	err := audit.OfUser(ctx, r.db(), r.App, r.Org, r.Sub, func(events []audit.Event) error {
		for _, event := range events {
			write("audit", event)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// A memory is sensitive as a whole, but it is the user's data, so only the sensitive arguments in it are masked.
	var values, memories mask.Values
	if err := carried.Read(ctx, carried.User{App: r.App, Org: r.Org, Sub: r.Sub}, &values, &memories)(r.db().Queries); err != nil {
		return err
	}
	masker := values.Masker()
	for _, table := range Tables {
		rows, _ := r.db().Pool.Query(ctx, "SELECT row_to_json(t)::text"+rowsIn(table), r.App, r.Org, r.Sub) // CollectRows returns its error.
		documents, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return err
		}
		for _, document := range documents {
			write(table, masker.Record(jsontext.Value(document), "app_id", "org", "sub", "id", "call_id", "action", "at", "created_at", "expires_at"))
		}
	}
	if err := r.exportFiles(ctx, out); err != nil {
		return err
	}
	return out.Flush()
}

// exportFiles writes the bytes of each file that the user uploaded, as they sent them. It holds one file at a time.
func (r Request) exportFiles(ctx context.Context, out *bufio.Writer) error {
	ids, err := r.db().FileListOfUser(ctx, store.FileListOfUserParams{AppID: r.App, Org: r.Org, Sub: r.Sub})
	if err != nil {
		return err
	}
	for _, id := range ids {
		data, err := r.db().FileOriginal(ctx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			continue // It has been deleted since it was listed.
		} else if err != nil {
			return err
		}
		// The line is written in pieces, so that the file is not held a second time as base64.
		_, _ = fmt.Fprintf(out, `{"kind":"fileData","data":{"id":%s,"base64":"`, store.Document(id))
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = encoder.Write(data)
		_ = encoder.Close()
		// The writer keeps its first error.
		if _, err := out.WriteString("\"}}\n"); err != nil {
			return err
		}
	}
	return nil
}

// exportThreads writes timelines, so sensitive arguments stay masked and each reading is audited.
func (r Request) exportThreads(ctx context.Context, write func(kind string, data any)) error {
	app, err := r.Apps.Get(ctx, r.App)
	if err != nil {
		return err
	}
	threads, err := r.threads(ctx)
	if err != nil {
		return err
	}
	for _, thread := range threads {
		err := r.Sessions.EachTimelinePart(ctx, app, thread.ID, r.By, func(part session.Timeline) {
			// The file holds every part, so it needs no cursor.
			part.Next = ""
			if !thread.Shared {
				write("threads", part)
				return
			}
			// The other messages, and the title too, may be other people's words.
			part.Title = ""
			part.Moments = r.ownMoments(part.Moments)
			if len(part.Moments) > 0 {
				write("sharedThreads", part)
			}
		})
		if err != nil && !isNotFound(err) {
			return err
		}
	}
	return nil
}

// ownMoments returns the user's messages in a shared thread. It adds their feedback and their context, without the replies that those belong to.
func (r Request) ownMoments(moments []session.Moment) (own []session.Moment) {
	for _, m := range moments {
		given := m.AllFeedback()
		m.Feedback, m.OtherFeedback = nil, nil
		if i := slices.IndexFunc(given, func(f feedback.Feedback) bool { return f.By == r.Sub }); i >= 0 {
			m.Feedback = &given[i]
		}
		if m.Context != nil && m.Context.Speaker != r.Sub {
			m.Context = nil
		}
		if m.From != nil && m.From.Sub == r.Sub {
			own = append(own, m)
		} else if m.Feedback != nil || m.Context != nil {
			own = append(own, session.Moment{Position: m.Position, At: m.At, Role: m.Role, Feedback: m.Feedback, Context: m.Context})
		}
	}
	return own
}
