package dashboard_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/speech/speechtest"
)

func TestVoiceIsSetUpInSettingsAndCountedInTheOverview(t *testing.T) {
	d, provider := start(t), speechtest.New(t)
	developer := d.As(accounts.Developer)
	developer.Get(app+"settings/voice").Want(http.StatusOK, "Listening: <strong>off")
	developer.Submit(app+"settings/voice", "browserSpeech", "on").Want(http.StatusOK, "Listening: <strong>the browser")
	form := []string{"speechUrl", provider.URL, "speechModel", "mouth", "transcribeModel", "ear"}
	developer.Submit(app+"settings/voice", append(form, "speechKey", "the-speech-key")...).
		Want(http.StatusOK, "Listening: <strong>a provider", "A key is stored").Lacks("the-speech-key")

	provider.Hear("Hello there.")
	chat := d.Chat("ada")
	d.Do("POST", chat.VoicePath(nil), chat.Token(), string(speechtest.Silence(7*time.Second))).Want(http.StatusOK)
	developer.Get(app).Want(http.StatusOK, "Spoken turns</dt><dd>1<", "Seconds transcribed</dt><dd>7<", "Characters spoken</dt><dd>3<")
	developer.Submit(app+"settings/voice", append(form, "forget-speechKey", "on")...).Lacks("A key is stored")
}
