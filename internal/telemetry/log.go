// Package telemetry is what a node tells its operator: logs, Prometheus metrics, profiles and traces.
// None of them holds a secret, a token, message text or arguments.
package telemetry

import (
	"errors"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// NewLog returns a logger that writes "json" or "text".
func NewLog(w io.Writer, format string) *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: withoutQuotations}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// An error can include another party's text in two ways: after the HTTP status that they answered with, or in quotes.
var (
	answer = regexp.MustCompile(`(?s)(answered \d{3}): .*`)
	quoted = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?`)
)

// withoutQuotations drops what a backend or a provider said, since that may repeat a message or an
// argument. The audit and the app's checklist, which need a sign-in, keep it.
func withoutQuotations(_ []string, attr slog.Attr) slog.Attr {
	err, isError := attr.Value.Any().(error)
	if !isError && attr.Key != "error" && attr.Key != "cause" {
		return attr
	}
	// Postgres errors quote table and column names, which an operator needs. They quote values only in class 22, data exceptions.
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && !strings.HasPrefix(pgErr.Code, "22") {
		return attr
	}
	return slog.String(attr.Key, quoted.ReplaceAllString(answer.ReplaceAllString(attr.Value.String(), "$1"), "[…]"))
}
