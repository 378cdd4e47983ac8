package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

func TestAPauseStopsRunsAndRefusesInputOnEveryNode(t *testing.T) {
	in, asked, card := startWithCard(t, refund)
	elsewhere := in.AddNode(in.DatabaseURL)
	chat := in.Chat("bob").On(elsewhere)
	in.Model.Script(modeltest.Reply{Text: "Thinking", Hold: make(chan struct{})})
	run := chat.Start(apitest.Words("go")).UntilText("Thinking")

	in.Admin("PUT", apitest.App+"/pause", `{"message":"Back at noon."}`).Want(http.StatusNoContent)
	same(t, "outcome", run.Finish().Outcome, "app_paused")
	chat.Do("POST", "/agent", chat.Body(apitest.Words("hello?"))).Want(http.StatusServiceUnavailable, "app_paused", "Back at noon.")
	asked.Do("POST", "/agent", asked.Body(apitest.Tap(card, true))).Want(http.StatusServiceUnavailable, "Back at noon.")
	chat.Do("GET", "/assistants?locale=en", nil).Want(http.StatusOK, `"paused":"The assistant is paused`, "Back at noon.")
	same(t, "the card in a sync", asked.Send().MustCard().ID, card.ID)
	lines(t, "deliveries", in.Backend.Log())

	in.Admin("DELETE", apitest.App+"/pause", nil).Want(http.StatusNoContent)
	same(t, "after resuming", chat.Say("hello?").Text, "OK.")
}

func TestAReplacedKeyWorksUntilItsOverlapEnds(t *testing.T) {
	in, old := start(t)
	var made struct {
		Key string `json:"key"`
	}
	for _, kind := range []string{"signingSecret", "publishKey", "tokenSecret"} {
		in.Admin("POST", apitest.App+"/keys/"+kind+"?overlapHours=1", nil).Want(200).Decode(&made)
	}
	in.Admin("GET", apitest.App, nil).Want(200, "overlapUntil").Lacks(made.Key)
	signatures := make(chan string, 1)
	in.Backend.Script(func(w http.ResponseWriter, r *http.Request) {
		signatures <- r.Header.Get("webhook-signature")
		_, _ = io.WriteString(w, `{"result":1}`)
	})
	in.Model.Script(propose(find))
	old.Say("find")
	has(t, <-signatures, " v1,")

	in.Publish(apitest.Manifest)
	in.Admin("DELETE", apitest.App+"/keys/publishKey/previous", nil).Want(http.StatusNoContent)
	in.Do("GET", apitest.App+"/registry", in.Credentials.PublishKey, nil).Want(http.StatusUnauthorized)

	in.Advance(time.Hour)
	old.Do("POST", "/agent", old.Body()).Want(http.StatusUnauthorized, "token_signature")
	in.Credentials.TokenSecret = made.Key
	old.Say("with the new secret")
}

func TestAModelKeyGoesOnlyToTheURLThatItWasGivenFor(t *testing.T) {
	in, chat := start(t)
	bearers := make(chan string, 1)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bearers <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer provider.Close()
	for _, c := range []struct {
		settings map[string]string
		bearer   string
	}{
		{map[string]string{"model": "own", "modelUrl": provider.URL + "/a"}, ""},
		{map[string]string{"modelKey": "own-key"}, "Bearer own-key"},
		{map[string]string{"modelUrl": provider.URL + "/b"}, ""},
	} {
		in.Admin("PATCH", apitest.App, c.settings).Want(200).Lacks("own-key")
		chat.Say("hello")
		same(t, "bearer", <-bearers, c.bearer)
	}
	in.Admin("GET", apitest.App+"/audit", nil).Want(200).Lacks("own-key")
}
