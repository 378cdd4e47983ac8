package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/telemetry"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/session"
)

type telemetryFlags struct {
	LogFormat     string `env:"SAYSO_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	MetricsListen string `env:"SAYSO_METRICS_LISTEN" placeholder:"ADDRESS" help:"A private address for /metrics and /debug/pprof/, such as 127.0.0.1:9464. Default: none."`
}

// observer is a node's metrics and traces. Whichever is off adds nothing to a request.
type observer struct {
	metrics *telemetry.Metrics
	traces  bool
}

func (n *node) startTelemetry(ctx context.Context, flags telemetryFlags) (o observer, err error) {
	n.log = telemetry.NewLog(os.Stderr, flags.LogFormat)
	if o.traces = telemetry.TracesWanted(); o.traces {
		stop, err := telemetry.StartTraces(ctx, version(), n.log)
		if err != nil {
			return o, err
		}
		n.onClose(stop)
	}
	if flags.MetricsListen != "" {
		listener, err := listen(ctx, flags.MetricsListen)
		if err != nil {
			return o, fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
		o.metrics = telemetry.NewMetrics()
		server := n.serve(listener, o.metrics.Handler())
		n.onClose(func() { _ = server.Close() })
		fmt.Println("Metrics:", urlOf(listener)+"/metrics")
	}
	return o, nil
}

func (o observer) observe(app string, samples []usage.Sample) {
	if o.metrics != nil {
		o.metrics.Observe(app, samples)
	}
}

// around watches a node's pool, runs and public handler.
func (o observer) around(db *store.DB, sessions *session.Service, handler http.Handler) http.Handler {
	if o.traces {
		handler = telemetry.Trace(handler)
	}
	if o.metrics != nil {
		o.metrics.Watch(db.Pool, sessions.Runs)
		handler = o.metrics.Count(handler)
	}
	return handler
}
