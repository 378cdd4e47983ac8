package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/telemetry"
	"github.com/sayso-dev/sayso/internal/usage"
)

type telemetryFlags struct {
	LogFormat     string `env:"SAYSO_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	MetricsListen string `env:"SAYSO_METRICS_LISTEN" placeholder:"ADDRESS" help:"A private address for /metrics and /debug/pprof/, such as 127.0.0.1:9464. Default: none."`
}

// observer holds a node's metrics and traces. One that is turned off adds no work to a request.
type observer struct {
	metrics *telemetry.Metrics
	traces  bool
}

func (p *process) startTelemetry(ctx context.Context, flags telemetryFlags) (o observer, err error) {
	p.log = telemetry.NewLog(os.Stderr, flags.LogFormat)
	if o.traces = telemetry.TracesWanted(); o.traces {
		stop, err := telemetry.StartTraces(ctx, version(), p.log)
		if err != nil {
			return o, err
		}
		p.onClose(stop)
	}
	if flags.MetricsListen != "" {
		listener, err := listen(ctx, flags.MetricsListen)
		if err != nil {
			return o, fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
		o.metrics = telemetry.NewMetrics()
		server := p.serve(listener, o.metrics.Handler())
		p.onClose(func() { _ = server.Close() })
		fmt.Println("Metrics:", urlOf(listener)+"/metrics")
	}
	return o, nil
}

func (o observer) observe(app string, samples []usage.Sample) {
	if o.metrics != nil {
		o.metrics.Observe(app, samples)
	}
}

// instrument adds the node's connection pool and runs to the metrics, and returns its handler wrapped in tracing and counting.
func (o observer) instrument(n *node.Node) http.Handler {
	handler := n.Handler
	if o.traces {
		handler = telemetry.Trace(handler)
	}
	if o.metrics != nil {
		o.metrics.Watch(n.DB.Pool, n.Sessions.Runs)
		handler = o.metrics.Count(handler)
	}
	return handler
}
