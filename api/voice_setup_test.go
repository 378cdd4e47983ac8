package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/speech/speechtest"
)

func TestBadUtterancesAreRefusedBeforeAnyIsPaidFor(t *testing.T) {
	v := startVoice(t)
	post := func(body string, headers ...string) *apitest.Response {
		return v.in.Do("POST", v.VoicePath(nil), v.Token(), body, headers...)
	}
	form := func(parts apitest.Input) *apitest.Response {
		body, contentType := apitest.Form(parts)
		return post(body, "Content-Type", contentType)
	}
	post(string(speechtest.Silence(61*time.Second))).Want(http.StatusRequestEntityTooLarge, "utterance_too_long", "61.0 seconds")
	post(string(speechtest.WAV(make([]byte, 12<<20), 192_000))).Want(http.StatusRequestEntityTooLarge, "utterance_too_large")
	post("").Want(http.StatusUnprocessableEntity, "audio_invalid")
	post("ID3 an MP3").Want(http.StatusUnprocessableEntity, "audio_invalid")
	post("no form", "Content-Type", "multipart/form-data; boundary=x").Want(http.StatusBadRequest, "input_invalid")
	form(apitest.Input{"input": v.Body()}).Want(http.StatusBadRequest, "audio part")
	form(apitest.Input{"audio": oneSecond, "input": "{"}).Want(http.StatusBadRequest, "input_invalid")
	form(apitest.Input{"transcript": "yes"}).Want(http.StatusForbidden, "browser_speech_off")
	v.in.Do("POST", v.VoicePath(nil), "no token", string(oneSecond)).Want(http.StatusUnauthorized)
	same(t, "requests to the provider", len(v.provider.Requests()), 0)

	post(string(speechtest.Silence(time.Minute))).Want(http.StatusServiceUnavailable, "transcription_failed").Lacks("scripted")
	v.Do("GET", "/threads/"+v.Thread, nil).Want(http.StatusNotFound)
}

func TestSpeechIsRateLimitedAndCounted(t *testing.T) {
	v := startVoice(t, func(config *node.Config) { config.TurnsPerMinute = 1 })
	v.provider.Hear("Hello there.", "", "")
	for _, status := range []int{http.StatusOK, http.StatusOK, http.StatusOK, http.StatusTooManyRequests} {
		v.in.Do("POST", v.VoicePath(nil), v.Token(), string(oneSecond)).Want(status)
	}
	same(t, "requests to the provider", len(v.provider.Requests()), 4)

	var milliseconds, characters int
	same(t, "error", v.in.DB.Pool.QueryRow(t.Context(), `
		select sum((s->>'amount')::int) filter (where s->>'metric' = 'transcribed'), sum((s->>'amount')::int) filter (where s->>'metric' = 'spoken')
		from usage_pending, json_array_elements(samples::json) s`).Scan(&milliseconds, &characters), nil)
	same(t, "usage", [2]int{milliseconds, characters}, [2]int{3000, len("OK.")})
}

func TestTheBrowsersTranscriptsCountAsSpoken(t *testing.T) {
	in, chat, card := startWithCard(t, expedite)
	chat.Do("GET", "/voice", nil).Want(http.StatusOK, `"listen":"none"`, `"speak":"none"`)
	in.Do("POST", chat.VoicePath(card), chat.Token(), string(oneSecond)).Want(http.StatusConflict, "voice_not_configured")

	in.Admin("PATCH", apitest.App, `{"browserSpeech":true}`).Want(http.StatusOK)
	chat.Do("GET", "/voice", nil).Want(http.StatusOK, `"listen":"browser"`, `"speak":"browser"`)
	run := chat.UtterForm(apitest.Input{"transcript": "yes"}, card).Finish()
	same(t, "speech", run.Speech, []apitest.Speech{{Part: 1, Text: "OK."}})
	lines(t, "deliveries", in.Backend.Log(), `expedite {"orderId":"A-17"} spoken`)
}

func TestASpeechKeyGoesOnlyToItsOwnURL(t *testing.T) {
	v := startVoice(t)
	own, other := speechtest.New(t), speechtest.New(t)
	set := func(settings apitest.Input) *apitest.Response { return v.in.Admin("PATCH", apitest.App, settings) }
	keysAt := func(provider *speechtest.Server) (keys []string) {
		before := len(provider.Requests())
		provider.Hear("Hello there.")
		v.Utter(oneSecond, nil).Finish()
		for _, request := range provider.Requests()[before:] {
			keys = append(keys, request.Model+" "+request.Key)
		}
		return keys
	}
	set(apitest.Input{"speechKey": "own-key"}).Want(http.StatusUnprocessableEntity, "speechUrl")
	set(apitest.Input{"speechUrl": "ftp://speech.example"}).Want(http.StatusUnprocessableEntity, "speechUrl")
	set(apitest.Input{"speechApi": "loud"}).Want(http.StatusUnprocessableEntity, "realtime")

	set(apitest.Input{"speechUrl": own.URL}).Want(http.StatusOK)
	v.Do("GET", "/voice", nil).Want(http.StatusOK, `"listen":"none"`, `"speak":"none"`)
	set(apitest.Input{"speechModel": "m", "transcribeModel": "e"}).Want(http.StatusOK)
	lines(t, "with no key", keysAt(own), "e ", "m ")
	set(apitest.Input{"speechKey": "own-key"}).Want(http.StatusOK).Lacks("own-key")
	lines(t, "with a key", keysAt(own), "e Bearer own-key", "m Bearer own-key")
	set(apitest.Input{"transcribeUrl": other.URL}).Want(http.StatusOK)
	lines(t, "transcribing elsewhere", keysAt(other), "e ")
	set(apitest.Input{"speechUrl": other.URL}).Want(http.StatusOK)
	lines(t, "after the URL changed", keysAt(other), "e ", "m ")
	v.in.Admin("GET", apitest.App+"/audit", nil).Want(http.StatusOK).Lacks("own-key")
}

func TestSpeechUsesTheModelsURLOnceAModelIsNamed(t *testing.T) {
	in, chat := start(t)
	own := speechtest.New(t)
	in.Admin("PATCH", apitest.App, apitest.Input{"modelUrl": own.URL, "model": "m"}).Want(http.StatusOK)
	chat.Do("GET", "/voice", nil).Want(http.StatusOK, `"listen":"none"`)
	in.Admin("PATCH", apitest.App, apitest.Input{"transcribeModel": "e"}).Want(http.StatusOK)
	chat.Do("GET", "/voice", nil).Want(http.StatusOK, `"listen":"server"`, `"speak":"none"`)
	own.Hear("")
	chat.Utter(oneSecond, nil).Finish()
	same(t, "key", own.Requests()[0].Key, "")
}
