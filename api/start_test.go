package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/node"
)

// A single message starts its turn in SQL, in the round trip that reads the thread. Any other input starts
// it in Go. A blank message beside the real one is passed over, and so only chooses the second way.
func TestBothWaysToStartATurnStoreTheSame(t *testing.T) {
	t.Parallel()
	const stored = `SELECT concat_ws(E'\n',
		(SELECT json_agg(t) FROM (SELECT app_id, org, sub, key, title, tried_by, run, stopping, unsettled, length, turn_start, page_loads, state FROM threads) t),
		(SELECT json_agg(m) FROM (SELECT position, id, body::text FROM messages ORDER BY position) m),
		(SELECT json_agg(r) FROM (SELECT org, sub, kind, count FROM rates) r),
		(SELECT json_agg(s) FROM (SELECT org, sub, sum(tokens) FROM spend GROUP BY 1, 2 ORDER BY 1, 2) s),
		(SELECT string_agg(sample::text, ',' ORDER BY sample::text) FROM usage_pending, json_array_elements(samples) sample WHERE sample->>'metric' = 'turn'))`
	varying := regexp.MustCompile(`msg_\w+|\d{4}-\d\d-\d\dT[^"]+|illiseconds":\d+`)
	play := func(blanks ...apitest.Input) (steps []string) {
		in := apitest.New(t, func(config *node.Config) { config.TurnsPerMinute = 2 })
		in.Admin("PATCH", apitest.App, `{"userBudget":1000000}`).Want(http.StatusOK)
		chat := in.Chat("ada")
		chat.User.Org, chat.Thread = "acme", "one"
		// A new thread, a repeat, a second turn, and one past the rate.
		for _, id := range []string{"m1", "m1", "m2", "m3"} {
			messages := append(slices.Clone(blanks), apitest.Input{"id": id, "role": "user", "content": " Hello,\n\u0000there "})
			response := chat.Do("POST", "/agent", chat.Body(apitest.Input{"messages": messages}))
			var dump string
			if err := in.DB.Pool.QueryRow(t.Context(), stored).Scan(&dump); err != nil {
				t.Fatal(err)
			}
			steps = append(steps, strconv.Itoa(response.Status), varying.ReplaceAllString(strings.ReplaceAll(dump, `\"`, `"`), ""))
		}
		return steps
	}
	inSQL := play()
	same(t, "what is stored", play(apitest.Input{"id": "blank", "role": "user", "content": " "}), inSQL)
	lines(t, "statuses", []string{inSQL[0], inSQL[2], inSQL[4], inSQL[6]}, "200", "200", "200", "429")
	has(t, inSQL[7], `"length":4`, `"count":2`)
}
