package apitest

import (
	"net/http"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

// SecretKey seals every install.
const SecretKey = "secret"

// Reopen starts an install, with its clock at now, on a database that an earlier one filled. The shop's calls go to a new Backend.
func Reopen(t testing.TB, databaseURL string, credentials apps.Credentials, now time.Time) *Install {
	t.Helper()
	in := &Install{Model: modeltest.New(t), Backend: newBackend(t), Credentials: credentials, DatabaseURL: databaseURL, t: t}
	in.ahead.Store(int64(time.Until(now)))
	in.Node = in.AddNode(databaseURL)
	t.Cleanup(in.Backend.Release)
	in.Admin("PATCH", App, Input{"backendUrl": in.Backend.URL}).Want(http.StatusOK)
	return in
}
