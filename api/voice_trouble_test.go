package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/speech/speechtest"
	"github.com/sayso-dev/sayso/internal/telemetry"
	"github.com/sayso-dev/sayso/internal/words"
)

func TestTheEndOfARunDoesNotWaitForItsSpeech(t *testing.T) {
	v := startVoice(t)
	v.provider.Script(speechtest.Voicing{Hang: make(chan struct{})})
	v.in.Model.Script(propose(expedite))
	run := v.begin("Expedite order A-17.", nil)
	run.Until(func() bool { return strings.Contains(run.Raw, "sayso.ending") })
	has(t, run.Raw, `"value":{"type":"RUN_FINISHED"`, `"interrupts":[{"id":"card_`)
	same(t, "parts spoken", len(run.Speech), 0)
	run.Drop()
}

func TestAQuestionIsSpokenWithItsChoicesAndOneOfThemIsNoEcho(t *testing.T) {
	v := startVoice(t)
	v.in.Publish(levelsManifest)
	v.in.Model.Script(modeltest.Use("sayso_ask_user", `{"question":"How should it go?","choices":["By the night train","By air"]}`))
	run := v.speak("Ship the order.", nil)
	lines(t, "speech", run.Said(), "How should it go?", "The choices are: By the night train; By air.")
	same(t, "its own voice", v.speak("The choices are by the night train", run.Card).Transcript.Heard, words.Echo)
	same(t, "a choice", v.speak("By the night train.", run.Card).Transcript.Heard, words.Speech)
}

func TestSpeechFailuresAreCountedAndRaiseAnEventOnceAnHour(t *testing.T) {
	metrics := telemetry.NewMetrics()
	v := startVoice(t, func(config *node.Config) { config.Observe = metrics.Observe })
	v.in.Advance(v.in.Now().Truncate(time.Hour).Add(time.Hour).Sub(v.in.Now()))
	post := func(status int) { v.in.Do("POST", v.VoicePath(nil), v.Token(), string(oneSecond)).Want(status) }
	v.provider.Hear("Hello there.")
	post(http.StatusOK)
	v.in.Admin("GET", apitest.App+"/events", nil).Want(http.StatusOK).Lacks("speech.failing")

	v.provider.Hear("Hello again.")
	v.provider.Script(speechtest.Voicing{Fail: true})
	post(http.StatusOK)
	post(http.StatusServiceUnavailable)
	post(http.StatusServiceUnavailable)
	events := v.in.Admin("GET", apitest.App+"/events", nil).Want(http.StatusOK, `"kind":"spoken"`, `"kind":"transcribed"`)
	same(t, "events", strings.Count(events.Body, "speech.failing"), 2)

	scrape := httptest.NewRecorder()
	metrics.Handler().ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), "GET", "/metrics", nil))
	has(t, scrape.Body.String(), `sayso_speech_total{app="shop",kind="spoken",status="ok"} 1`,
		`sayso_speech_total{app="shop",kind="spoken",status="failed"} 1`, `sayso_speech_total{app="shop",kind="transcribed",status="failed"} 2`)
}
