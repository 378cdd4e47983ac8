package dashboard

import (
	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
)

func readVoice(r *ui.Request, draft *apps.Draft) {
	draft.SpeechSettings = apps.SpeechSettings{
		SpeechModel: field(r, "speechModel"), SpeechVoice: field(r, "speechVoice"), SpeechURL: field(r, "speechUrl"), SpeechAPI: field(r, "speechApi"),
		TranscribeModel: field(r, "transcribeModel"), TranscribeURL: field(r, "transcribeUrl"), BrowserSpeech: r.PostForm.Has("browserSpeech"),
	}
	draft.SpeechKey, draft.TranscribeKey = newKey(r, "speechKey"), newKey(r, "transcribeKey")
}

var voiceSources = map[apps.VoiceSource]string{apps.Server: "a provider", apps.Browser: "the browser", apps.Nobody: "off"}
