package cost

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/sayso-dev/sayso/internal/download"
	"github.com/sayso-dev/sayso/internal/spreadsheet"
	"github.com/sayso-dev/sayso/internal/store"
)

// Serve sends a CSV file with a row for each day, org and model.
func Serve(ctx context.Context, db *store.DB, query Query, w http.ResponseWriter, log *slog.Logger) {
	file := download.File{App: query.App, Name: fmt.Sprintf("cost-%s.csv", query.Month), MediaType: "text/csv; charset=utf-8"}
	download.Serve(w, log, file, func(out io.Writer) error { return write(ctx, db, query, out) })
}

// write holds one day in memory at a time.
func write(ctx context.Context, db *store.DB, query Query, w io.Writer) error {
	rates, err := ratesOf(ctx, db, query.Month)
	if err != nil {
		return err
	}
	table := spreadsheet.Start(w, "day", "org", "model", "unit", "input", "cached", "cache_written", "output", "cost", "currency")
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	for _, day := range query.Month.days() {
		uses, err := query.list(ctx, db, "day", day)
		if err != nil {
			return err
		}
		for _, use := range uses {
			input, money, currency := whole(use.Input), "", ""
			if use.Unit == Minutes {
				input = strconv.FormatFloat(float64(use.Input)/millisecondsPerMinute, 'f', 4, 64)
			}
			if cost, isPriced := rates.of(use); isPriced {
				money, currency = strconv.FormatFloat(cost, 'f', 6, 64), rates.currency
			}
			if err := table.Write([]string{
				day.Format(time.DateOnly), spreadsheet.Text(use.Org), spreadsheet.Text(use.Model), use.Unit,
				input, whole(use.Cached), whole(use.CacheWritten), whole(use.Output), money, currency,
			}); err != nil {
				return err
			}
		}
	}
	table.Flush()
	return table.Error()
}
