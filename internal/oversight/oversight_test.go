package oversight_test

import (
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/oversight"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Of 3,000 grants, a tenth each are revoked, expired and used up. Many expire at the same moment.
const seed = `
INSERT INTO grants (id, app_id, org, sub, kind, action, terms, uses, created_at, expires_at, revoked_at)
SELECT 'grant_' || i, 'shop', CASE WHEN i = 3 THEN 'rare' ELSE 'acme' END, 'user' || i % 2, 'delegation', 'action' || i % 3, '{"limit":1}',
       (i % 10 = 0)::integer, now(), now() + CASE WHEN i % 10 = 1 THEN -1 ELSE 1 + i / 100 END * interval '1 day', CASE WHEN i % 10 = 2 THEN now() END
FROM generate_series(1, 3000) i`

func TestPagesHoldEachLiveGrantOnceAndStopEarlyWhenFewMatch(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	if _, err := in.DB.Pool.Exec(t.Context(), seed); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		query       oversight.Query
		rows, pages int
	}{
		{oversight.Query{}, 2100, 11},
		{oversight.Query{Sub: "user1"}, 1200, 6},
		{oversight.Query{Action: "action0"}, 700, 4},
		{oversight.Query{Sub: "user0", Action: "action0"}, 300, 2},
		{oversight.Query{Org: "rare"}, 1, 2},
	} {
		q, seen, rows, pages := c.query, map[string]bool{}, 0, 0
		q.App, q.Most, q.Now = "shop", 200, in.Now()
		for pages == 0 || !q.From.IsZero() {
			page, err := oversight.Grants(t.Context(), in.DB, q)
			if err != nil {
				t.Fatal(err)
			}
			for _, g := range page.Rows {
				seen[g.ID] = true
			}
			rows, pages, q.From = rows+len(page.Rows), pages+1, page.Next
		}
		if rows != c.rows || len(seen) != c.rows || pages != c.pages {
			t.Errorf("%+v: got %d rows, %d different, on %d pages; want %d on %d", c.query, rows, len(seen), pages, c.rows, c.pages)
		}
	}
}
