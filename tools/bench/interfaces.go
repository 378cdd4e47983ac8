package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// maxUnitRatio limits the time per unit of the large input, relative to that of the small one. Above it, time grows
// faster than the input.
const maxUnitRatio = 2

// A job does its work once and checks the result. It returns the duration of the part that is measured.
type job func() (time.Duration, error)

func timed(work func() error) job {
	return func() (time.Duration, error) {
		began := time.Now()
		err := work()
		return time.Since(began), err
	}
}

// time returns the milliseconds of each run but the first, which warms up.
func (j job) time(runs int) (readings samples, err error) {
	for range 1 + runs {
		took, err := j()
		if err != nil {
			return nil, err
		}
		readings = append(readings, millisecondsOf(took))
	}
	return readings[1:], nil
}

// scaled is an operation of Sayso's that is timed at two sizes of input.
type scaled struct {
	name, unit string
	small      int
	prepare    func(ctx context.Context, r *rig, size int) (job, error)
}

var scaledInterfaces = []scaled{
	{"OpenAPI import", "operations", 100, prepareImport},
	{"thread list, first page", "threads of the user", 500, prepareThreadList(false)},
	{"thread list, every page", "threads of the user", 500, prepareThreadList(true)},
	{"sync", "messages", 100, prepareSync},
	{"audit export, JSON Lines", "events", 2500, prepareExport("jsonl")},
	{"audit export, CSV", "events", 2500, prepareExport("csv")},
	{"upload, CSV", "rows", 5000, prepareUpload("refunds.csv", sampleCSV)},
	{"upload, XLSX", "rows", 5000, prepareUpload("refunds.xlsx", sampleWorkbook)},
	{"upload, PDF", "pages", 25, prepareUpload("invoices.pdf", samplePDF)},
	{"upload, JPEG", "megapixels", 2, prepareUpload("photo.jpg", samplePhoto)},
	{"knowledge sync, every page changed", "pages", 100, prepareFolderSync(true)},
	{"knowledge sync, one page changed", "pages", 100, prepareFolderSync(false)},
	{"MCP import", "tools", 50, prepareToolImport},
	{"direct call of an MCP tool", "rows in the result", 500, prepareToolCall},
	{"an agent's tools/list", "actions", 200, prepareToolList},
	{"Go SDK, verifying a call", "KiB of arguments", 10, prepareVerification},
	{"restart, to the first list of actions", "actions", 200, prepareRestart},
}

// interfacesSuite times each interface on a small and a large input, so that worse than linear growth shows.
func interfacesSuite(ctx context.Context, o options) error {
	if o.larger > 25 {
		return errors.New("-larger can be 25 at most, which makes the largest generated registry")
	}
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	fmt.Printf("Medians of %d runs after one to warm up, with the lowest and highest in brackets. Inputs are generated, and every answer is checked. "+
		"The SDK is timed in this process, a knowledge sync and an MCP import as commands, and the rest over HTTP. A start and a restart include the embedded Postgres, whose files are downloaded already. "+
		"The registry suite times publishing.\n", o.rounds)
	printHead("interface", "input", "ms", "µs a unit")
	ratios := make([]float64, len(scaledInterfaces))
	for i, measure := range scaledInterfaces {
		var perUnit []float64
		for _, size := range []int{measure.small, measure.small * o.larger} {
			work, err := measure.prepare(ctx, r, size)
			var readings samples
			if err == nil {
				readings, err = work.time(o.rounds)
			}
			if err != nil {
				return fmt.Errorf("%s, with %d %s: %w", measure.name, size, measure.unit, err)
			}
			perUnit = append(perUnit, readings.median()*1000/float64(size))
			printRow(measure.name, fmt.Sprint(size, " ", measure.unit), readings.format(2), fmt.Sprintf("%.1f", perUnit[len(perUnit)-1]))
		}
		ratios[i] = perUnit[1] / perUnit[0]
	}
	starts, err := firstStart(ctx, r).time(o.rounds)
	if err != nil {
		return err
	}
	printRow("first start", "an empty folder", starts.format(0), "")

	printHead("time a unit, large input against small", "target", "measured", "verdict")
	for i, measure := range scaledInterfaces {
		printTarget(measure.name, ratios[i:i+1], maxUnitRatio)
	}
	return nil
}
