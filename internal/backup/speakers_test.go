package backup_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/store"
)

func TestSpeakersRatersAndQuestionsOfTheFirstReleaseAreMigrated(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	url, _ := firstRelease(t)
	old := must(pgx.Connect(ctx, url))(t)
	defer old.Close(ctx) //nolint:errcheck // The test is over by then.
	thread := uuid.New()
	must(old.Exec(ctx, `INSERT INTO threads (id, app_id, org, sub, key, title, tried_by, lease_until, created_at, updated_at)
		VALUES ($1, 'shop', 'acme', '', 'team', '', '', now(), now(), now())`, thread))(t)
	for position, body := range []string{
		`{"role":"user","text":"\u0000 \"from\":{\"sub\":\"quoted\"}","from":{"sub":` + oddSpeaker + `,"name":"Odd"}}`,
		`{"role":"model","replay":{"from":{"sub":"replayed"}}}`,
		`{"role":"user","from":{"sub":"max"}}`,
		`{"role":"direct","from":{"sub":"max"}}`,
		`{"from":{"sub":"(erased)"},"role":"user"}`,
		`{"role":"sentence"}`,
	} {
		must(old.Exec(ctx, `INSERT INTO messages VALUES ($1, $2, $3, $4::text::json, now())`, thread, position, uuid.NewString(), body))(t)
	}
	must(old.Exec(ctx, `INSERT INTO usage_totals (app_id, span, start, metric, status, band, samples, amount) VALUES ('shop', 'day', now(), 'card', 'answered', 0, 1, 0)`))(t)

	own := uuid.New()
	must(old.Exec(ctx, `INSERT INTO threads (id, app_id, org, sub, key, title, tried_by, lease_until, created_at, updated_at)
		VALUES ($1, 'shop', 'acme', 'max', 'own', '', '', now(), now(), now())`, own))(t)
	must(old.Exec(ctx, `INSERT INTO feedback VALUES ('shop', $1, 1, 'up', 'kept', now()), ('shop', $2, 1, 'down', 'kept', now())`, thread, own))(t)

	db := must(store.Open(ctx, url))(t)
	defer db.Close()
	for query, want := range map[string][]string{
		`SELECT sub FROM thread_speakers ORDER BY lower(sub)`:                         {`DOMAIN\u"ser é`, "max"},
		`SELECT metric FROM usage_totals WHERE status = 'answered'`:                   {"question"},
		`SELECT rating || ':' || sub FROM feedback WHERE comment = 'kept' ORDER BY 1`: {"down:max", "up:"},
	} {
		if got := must(pgx.CollectRows(must(db.Pool.Query(ctx, query))(t), pgx.RowTo[string]))(t); !slices.Equal(got, want) {
			t.Errorf("%s gave %s, want %s", query, got, want)
		}
	}
}
