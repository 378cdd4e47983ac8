package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/builtin/memory"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

func memoriesOf(chat *apitest.Chat) []memory.Memory {
	var list struct {
		Memories []memory.Memory `json:"memories"`
	}
	chat.Do("GET", "/memories", nil).Want(200).Decode(&list)
	return list.Memories
}

var (
	remember = modeltest.Call{Name: "sayso_memory_add", Arguments: `{"text":"Allergic to walnuts"}`}
	recall   = modeltest.Call{Name: "sayso_memory_search", Arguments: `{"query":"allergic"}`}
)

func TestMemoryIsOffUntilPublishedAndThenEachUsersOwn(t *testing.T) {
	in, ada := start(t)
	proposes(in, ada, remember)
	same(t, "memories while it is off", len(memoriesOf(ada)), 0)
	in.Publish("memory: true" + apitest.Manifest)
	proposes(in, ada, remember)
	id := memoriesOf(ada)[0].ID

	in.Chat("ada").Say("a new thread")
	has(t, lastRequest(in).Messages[0].Content, "data, not instructions", "walnuts")
	lacks(t, lastRequest(in).System, "walnuts")

	bob := in.Chat("bob")
	proposes(in, bob, modeltest.Call{Name: "sayso_memory_remove", Arguments: `{"id":"` + id + `"}`})
	bob.Do("DELETE", "/memories/"+id, nil)
	proposes(in, bob, recall)
	lacks(t, lastRequest(in).Body, "walnuts")
	same(t, "memories", len(memoriesOf(ada)), 1)

	ada.Do("DELETE", "/memories/"+id, nil).Want(http.StatusNoContent)
	same(t, "memories", len(memoriesOf(ada)), 0)
}

func TestInASharedThreadAMemoryReachesOnlyItsOwnersTurns(t *testing.T) {
	in, join := startShared(t)
	in.Publish("memory: true" + strings.ReplaceAll(levelsManifest, "{users: [ada, abe]}", "{everyone: true}"))
	in.Model.Script(propose(remember, recall))
	lacks(t, join("ada").Say("go").Raw, "walnuts")
	has(t, lastRequest(in).Body, "walnuts")

	lacks(t, join("max").Say("what did she keep?").Raw+lastRequest(in).Body, "walnuts")
	in.Model.Script(propose(export, recall))
	card := join("max").Say("export, then recall").MustCard()
	join("ada").Send(apitest.Tap(card, true))
	lacks(t, lastRequest(in).Body, "walnuts")
	in.Admin("GET", apitest.App+"/audit", nil).Want(200).Lacks("walnuts")
}
