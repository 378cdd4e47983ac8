package backup_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/store"
)

// These rows are as the first release wrote them, with text that Postgres's json functions cannot take as it is.
const (
	oddSpeaker = `"DOMAIN\\u\"ser é"`
	oddPreview = `{"summary":"a \u0000, a \\u0000, a \ud83d and a \\\u0000","card":{"id":"nested"}}`
	oddFace    = `"call":"call_1","action":"sayso_ask_user","title":"Question","summary":"C:\\users\\ or \"é\"?","risk":"low","needs":"tap","fields":[],"choices":["a","b"]`
	oddCall    = `{"id":"call_1","action":"sayso_ask_user","speaker":` + oddSpeaker + `,"arguments":"{\"card\":\"\\u0000\"}","status":"waiting",%s"preview":` + oddPreview + `}`
	oddContext = `"page":{"context":[{"description":"\u0000","value":"\"direct\":true"}]}`
)

func TestCardsAndOpenTurnsAreMigratedExactly(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	url, _ := firstRelease(t)
	old := must(pgx.Connect(ctx, url))(t)
	defer old.Close(ctx) //nolint:errcheck // The test is over by then.
	thread := uuid.New()
	must(old.Exec(ctx, `INSERT INTO threads (id, app_id, org, sub, key, title, tried_by, unsettled, state, lease_until, created_at, updated_at)
		VALUES ($1, 'shop', 'acme', '', 'odd', '', '', true, $2::text::json, now(), now(), now())`,
		thread, `{"turn":{`+oddContext+`,"direct":true},"parked":[{"routine":{"id":"routine_1","actions":[]}}]}`))(t)
	withCard := fmt.Sprintf(oddCall, `"card":{"id":"card_1","expiresAt":"2027-01-02T09:00:00.123456Z",`+oddFace+`},`)
	withoutCard := fmt.Sprintf(oddCall, "")
	must(old.Exec(ctx, `INSERT INTO calls (thread_id, reply, ordinal, body, result) VALUES ($1, 1, 0, $2::text::json, ''), ($1, 1, 1, $3::text::json, '')`,
		thread, withCard, withoutCard))(t)

	db := must(store.Open(ctx, url))(t)
	defer db.Close()
	for query, want := range map[string][]string{
		`SELECT body::text FROM calls WHERE thread_id = $1`: {withoutCard, withoutCard},
		`SELECT face::text FROM cards WHERE thread_id = $1`: {"{" + oddFace + "}"},
		`SELECT concat_ws(' ', id, kind, org, sub, open, routine, expires_at AT TIME ZONE 'UTC') FROM cards WHERE thread_id = $1`: {
			`card_1 question acme DOMAIN\u"ser é t t 2027-01-02 09:00:00.123456`,
		},
		`SELECT state::text FROM threads WHERE id = $1`: {
			`{"turn":{` + oddContext + `,"origin":"direct"},"parked":[{"origin":"routine","routine":{"id":"routine_1","actions":[]}}]}`,
		},
	} {
		if got := must(pgx.CollectRows(must(db.Pool.Query(ctx, query, thread))(t), pgx.RowTo[string]))(t); !slices.Equal(got, want) {
			t.Errorf("%s gave\n%s, want\n%s", query, got, want)
		}
	}
}
