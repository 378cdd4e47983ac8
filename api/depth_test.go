package api_test

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/usage"
)

// nested is an object that is so many levels deep.
func nested(depth int) string {
	return `{"q":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
}

// everyViewOpens reads all that shows the chat's calls.
func everyViewOpens(in *apitest.Install, chat *apitest.Chat) {
	chat.Do("GET", "/threads/"+chat.Thread, nil).Want(http.StatusOK)
	conversation := in.Audit(audit.Call)[0].Conversation.String()
	for _, path := range []string{"/audit/export", "/audit/export?format=csv", "/conversations/" + conversation} {
		in.Admin("GET", apitest.App+path, nil).Want(http.StatusOK, "[[[")
	}
}

func TestDeepJSONBreaksNothing(t *testing.T) {
	t.Parallel()
	for _, depth := range []int{9_998, 9_999, 10_000} {
		t.Run(strconv.Itoa(depth), func(t *testing.T) {
			in, chat := start(t)
			deep := nested(depth)
			in.Model.Script(propose(modeltest.Call{Name: "find_orders", Arguments: deep}, modeltest.Call{Name: "invented", Arguments: deep}, find, filter))
			in.Backend.Script(apitest.Answer(http.StatusOK, `{"result":`+deep+`}`))
			released := chat.Say("go").Pending[0]
			same(t, "outcome", chat.Send(apitest.Result(released, deep)).Outcome, "success")
			lines(t, "audit", in.CallLog(), "find_orders invalid", "invented denied",
				"find_orders running", "find_orders succeeded", "filter_table running", "filter_table succeeded")

			direct := `{"threadId":"` + chat.Thread + `","action":"add_note","arguments":` + nested(depth-1) + `}`
			chat.Do("POST", "/calls", direct).Want(http.StatusUnprocessableEntity, "20 levels")
			everyViewOpens(in, chat)
		})
	}
}

func TestRowsThatWereStoredWithNoBoundCanBeRead(t *testing.T) {
	in, chat := start(t)
	in.Model.Script(propose(find))
	chat.Say("go")
	for _, update := range []string{
		`UPDATE audit SET detail = ('{"arguments":' || $1 || '}')::json WHERE type = 'call'`,
		`UPDATE calls SET result = '{"status":"succeeded","result":' || $1 || '}'`,
	} {
		if _, err := in.DB.Pool.Exec(t.Context(), update, nested(9_999)); err != nil {
			t.Fatal(err)
		}
	}
	everyViewOpens(in, chat)
	same(t, "the next turn", chat.Say("again").Outcome, "success")
}

func TestAPanicEndsOnlyItsRun(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	in := apitest.New(t, func(config *node.Config) {
		config.Observe = func(string, []usage.Sample) {
			if broken.Swap(false) {
				panic("a bug")
			}
		}
	})
	chat := in.Chat("ada")
	in.Model.Script(propose(note))
	broken.Store(true)
	same(t, "the run that panics after claiming a call", chat.Say("go").Outcome, "run_lost")
	same(t, "the next turn", chat.Say("again").Outcome, "success")
	lines(t, "audit", in.CallLog(), "add_note running", "add_note unknown")
}
