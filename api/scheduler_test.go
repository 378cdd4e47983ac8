package api_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
)

// addDueRoutines gives an app routines whose time has come.
func addDueRoutines(t *testing.T, in *apitest.Install, app string, count int) {
	in.Admin("PUT", "/v1/apps/"+app+"/registry", "routines: true"+apitest.Manifest).Want(http.StatusOK)
	_, err := in.DB.Pool.Exec(t.Context(), `INSERT INTO routines (id, app_id, org, sub, terms, next_at, created_at, expires_at)
		SELECT $1 || i, $1, '', 'ada', '{"schedule":"0 16 * * *","timeZone":"UTC"}', now(), now(), now() + '1 day' FROM generate_series(1, $2::int) AS i`, app, count)
	same(t, "error", err, nil)
}

func TestOneAppsSlowRoutinesDelayNoOtherApps(t *testing.T) {
	in, _ := start(t)
	var waiting atomic.Int32
	release := make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		waiting.Add(1)
		<-release
	}))
	defer slow.Close()
	defer close(release)
	in.Admin("POST", "/v1/apps", apitest.Input{"id": "slow", "backendUrl": slow.URL}).Want(http.StatusCreated)
	addDueRoutines(t, in, "slow", 200)
	in.Routines.Interval = 10 * time.Millisecond
	in.Routines.Start()
	eventually(t, "the slow app has all the routines that it may", func() bool { return waiting.Load() >= 128 })

	addDueRoutines(t, in, "shop", 1)
	eventually(t, "the other app's routine asks for a token", func() bool { return len(in.Backend.Deliveries()) > 0 })
	same(t, "the slow app's routines so far", waiting.Load(), 128)
}
