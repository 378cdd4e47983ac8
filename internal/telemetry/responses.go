package telemetry

import (
	"net/http"
	"strconv"
)

// statusWriter remembers an answer's status.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func watchStatus(w http.ResponseWriter) *statusWriter { return &statusWriter{w, http.StatusOK} }

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets streams flush and set deadlines.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Count counts the answers of a handler by status.
func (m *Metrics) Count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watched := watchStatus(w)
		next.ServeHTTP(watched, r)
		m.responses.WithLabelValues(strconv.Itoa(watched.status)).Inc()
	})
}
