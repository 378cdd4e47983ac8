package api_test

import (
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
)

// logBuffer is a log that a test can read while a node writes to it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func TestAQueryThatFailsInATurnIsLogged(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		table, action, arguments string
		// status is the call's, once the run has ended.
		status string
	}{
		"recalling":            {"memories", "find_orders", `{}`, "succeeded"},
		"remembering":          {"memories", "sayso_memory_add", `{"text":"likes tea"}`, "failed"},
		"reading grants":       {"grants", "email", `{"to":"team"}`, "waiting"},
		"counting delegations": {"grants", "sayso_delegate", `{"action":"email"}`, "invalid"},
		"counting routines":    {"routines", "sayso_schedule", `{"schedule":"0 16 * * *","instruction":"Find","actions":[]}`, "invalid"},
		"gathering a brief":    {"activity", "sayso_brief", `{}`, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log logBuffer
			in := apitest.New(t, func(config *node.Config) { config.Log = slog.New(slog.NewTextHandler(&log, nil)) })
			in.Publish(apitest.FullManifest)
			if _, err := in.DB.Pool.Exec(t.Context(), "ALTER TABLE "+c.table+" RENAME TO gone"); err != nil {
				t.Fatal(err)
			}
			in.Model.Script(modeltest.Use(c.action, c.arguments))
			lacks(t, in.Chat("ada").Say("go").Raw, "does not exist")
			calls := in.CallLog()
			same(t, "the call", calls[len(calls)-1], c.action+" "+c.status)
			has(t, log.String(), "level=ERROR", `relation \"`+c.table+`\" does not exist`)
		})
	}
}
