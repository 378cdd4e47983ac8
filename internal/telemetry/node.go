package telemetry

import (
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
)

var (
	runsAtOnce  = prometheus.NewDesc("sayso_runs", "Runs under way on this node.", []string{"app"}, nil)
	connections = prometheus.NewDesc("sayso_pool_connections", "Connections to Postgres.", []string{"state"}, nil)
	poolLimit   = prometheus.NewDesc("sayso_pool_max_connections", "The most connections that the pool opens.", nil, nil)
	poolWaits   = prometheus.NewDesc("sayso_pool_waits_total", "Queries that had to wait for a connection.", nil, nil)
	poolWaited  = prometheus.NewDesc("sayso_pool_wait_seconds_total", "How long they waited.", nil, nil)
)

// Watch adds the figures that are read at each scrape: the pool's, and the runs under way in each app.
func (m *Metrics) Watch(pool *pgxpool.Pool, runs func() map[string]int) {
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for app, count := range runs() {
			out <- prometheus.MustNewConstMetric(runsAtOnce, prometheus.GaugeValue, float64(count), app)
		}
		stat := pool.Stat()
		out <- prometheus.MustNewConstMetric(connections, prometheus.GaugeValue, float64(stat.AcquiredConns()), "busy")
		out <- prometheus.MustNewConstMetric(connections, prometheus.GaugeValue, float64(stat.IdleConns()), "idle")
		out <- prometheus.MustNewConstMetric(poolLimit, prometheus.GaugeValue, float64(stat.MaxConns()))
		out <- prometheus.MustNewConstMetric(poolWaits, prometheus.CounterValue, float64(stat.EmptyAcquireCount()))
		out <- prometheus.MustNewConstMetric(poolWaited, prometheus.CounterValue, stat.EmptyAcquireWaitTime().Seconds())
	}))
}
