package api_test

import (
	"bytes"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/postgres/pgproxy"
)

// dropReplies begins at the first statements that are run with this text among their values.
// From there on, it drops the reply to each request for which the pattern has an x.
func dropReplies(text, pattern string) func([]byte) pgproxy.Fault {
	var seen atomic.Int32
	return func(request []byte) pgproxy.Fault {
		begun := seen.Load() > 0 || bytes.Contains(request, []byte(text))
		if !executes(request) || !begun {
			return pgproxy.None
		}
		if i := int(seen.Add(1)) - 1; i < len(pattern) && pattern[i] == 'x' {
			return pgproxy.DropReply
		}
		return pgproxy.None
	}
}

func TestACallEndsOnceWhicheverRepliesAreDropped(t *testing.T) {
	in, _ := start(t)
	flaky, network := in.AddFlakyNode(in.DatabaseURL)
	var want []string
	for _, status := range []string{"running", "succeeded"} {
		for _, pattern := range []string{"x", "x.x", "xx.x.x"} {
			network.Inject(dropReplies(status, pattern))
			in.Model.Script(propose(note))
			outcome := in.Chat(status + pattern).On(flaky).Say("go").Outcome
			want = append(want, "add_note running", "add_note succeeded")
			lines(t, "the audit after "+status+" "+pattern, in.CallLog(), want...)
			same(t, "outcome", outcome, "success")
			same(t, "deliveries", len(in.Backend.Deliveries()), len(want)/2)
		}
	}
}

func TestAMessageWhoseReplyIsDroppedCountsOnce(t *testing.T) {
	t.Parallel()
	in := apitest.New(t, func(config *node.Config) { config.TurnsPerMinute = 1 })
	flaky, network := in.AddFlakyNode(in.DatabaseURL)
	network.Inject(dropReplies("first words", "x"))
	same(t, "outcome", in.Chat("ada").On(flaky).Say("first words").Outcome, "success")
}

// outage begins with a fault in the first statements that are run with this text among their values. From then on Postgres
// refuses everything, and the clock moves until the node has given up. Calling end brings Postgres back.
func outage(in *apitest.Install, network *pgproxy.Proxy, text string, fault pgproxy.Fault) (end func()) {
	var begun atomic.Bool
	network.Inject(func(request []byte) pgproxy.Fault {
		switch {
		case begun.Load():
			return pgproxy.Refuse
		case executes(request) && bytes.Contains(request, []byte(text)):
			begun.Store(true)
			in.Advance(16 * time.Second)
			return fault
		default:
			return pgproxy.None
		}
	})
	return func() { network.Inject(nil) }
}

func TestAfterALongOutageANodeRecordsWhatItKnowsOfACall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// status and fault say how the outage begins.
		status string
		fault  pgproxy.Fault
		// tapped means that the call has a card, and lapses that another node closes the run meanwhile.
		tapped, lapses bool
		want           []string
		deliveries     int
	}{
		"its claim was saved":                  {"running", pgproxy.DropReply, false, false, []string{"running", "failed"}, 0},
		"its claim was saved, and lapsed":      {"running", pgproxy.DropReply, false, true, []string{"running", "unknown", "failed"}, 0},
		"its tap was saved":                    {"running", pgproxy.DropReply, true, false, []string{"waiting", "running", "failed"}, 0},
		"its tap was not saved":                {"running", pgproxy.Refuse, true, false, []string{"waiting"}, 0},
		"its answer was saved":                 {"succeeded", pgproxy.DropReply, false, false, []string{"running", "succeeded"}, 1},
		"its answer was saved, and lapsed":     {"succeeded", pgproxy.DropReply, false, true, []string{"running", "succeeded"}, 1},
		"its answer was not saved":             {"succeeded", pgproxy.Refuse, false, false, []string{"running", "succeeded"}, 1},
		"its answer was not saved, and lapsed": {"succeeded", pgproxy.Refuse, false, true, []string{"running", "unknown", "succeeded"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			in, chat := start(t)
			flaky, network := in.AddFlakyNode(in.DatabaseURL)
			input := apitest.Words("go")
			if c.tapped {
				input = apitest.Tap(proposes(in, chat, refund), true)
			} else {
				in.Model.Script(propose(note))
			}
			end := outage(in, network, c.status, c.fault)
			answer := chat.On(flaky).Do("POST", "/agent", chat.Body(input))
			if c.tapped {
				answer.Want(http.StatusServiceUnavailable)
			} else {
				answer.Want(http.StatusOK, "run_lost")
			}
			if c.lapses {
				in.Advance(30 * time.Second)
				chat.Do("GET", "/threads/"+chat.Thread, nil).Want(http.StatusOK, `"busy":false`)
			}
			end()
			statuses := func() (all []string) {
				for _, event := range in.Audit("call") {
					all = append(all, event.Status)
				}
				return all
			}
			eventually(t, "the node has caught up", func() bool { return slices.Equal(statuses(), c.want) && flaky.Sessions.Runs()["shop"] == 0 })
			flaky.Shutdown()

			chat.Do("GET", "/threads/"+chat.Thread, nil).Want(http.StatusOK, `"busy":false`)
			lines(t, "audit", statuses(), c.want...)
			same(t, "deliveries", len(in.Backend.Deliveries()), c.deliveries)
			in.Admin("GET", apitest.App+"/audit?unresolved=true", nil).Want(http.StatusOK).Lacks("run_lapsed")
		})
	}
}
