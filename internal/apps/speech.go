package apps

import (
	"cmp"
	"errors"

	"github.com/sayso-dev/sayso/internal/outbound"
	"github.com/sayso-dev/sayso/internal/speech"
)

// SpeechSettings choose an app's providers for transcription and speech. A setting that is left out has the install's value.
type SpeechSettings struct {
	SpeechModel     string `json:"speechModel,omitempty"`
	SpeechVoice     string `json:"speechVoice,omitempty"`
	SpeechURL       string `json:"speechUrl,omitempty" doc:"With a URL of its own, an app gets nothing of the install's speech settings or keys."`
	SpeechAPI       string `json:"speechApi,omitempty" doc:"realtime or speech."`
	TranscribeModel string `json:"transcribeModel,omitempty"`
	TranscribeURL   string `json:"transcribeUrl,omitempty" doc:"Where it is not the same as speechUrl."`
	BrowserSpeech   bool   `json:"browserSpeech,omitzero" doc:"Where no provider is set, use the browser's own recognition and voices. Its maker may get the audio."`
}

// SpeechKeys replace an app's keys for speech, unless they are nil. They are never shown again.
type SpeechKeys struct {
	SpeechKey     *string `json:"speechKey,omitzero" doc:"For speechUrl. Forgotten when that changes, unless it is given again."`
	TranscribeKey *string `json:"transcribeKey,omitzero" doc:"For transcribeUrl. Forgotten when that changes, unless it is given again."`
}

// Speech returns the app's providers for voice.
func (a *App) Speech() speech.Providers { return a.speech }

// VoiceSource says where transcription, or speech synthesis, is done.
type VoiceSource string

// The sources, in the order of preference.
const (
	Server  VoiceSource = "server"
	Browser VoiceSource = "browser"
	Nobody  VoiceSource = "none"
)

// VoiceSources says who transcribes for the app, and who makes the sound.
func (a *App) VoiceSources() (listen, speak VoiceSource) {
	source := func(hasProvider bool) VoiceSource {
		switch {
		case hasProvider:
			return Server
		case a.BrowserSpeech:
			return Browser
		default:
			return Nobody
		}
	}
	return source(a.speech.Transcriber != nil), source(a.speech.Speaker != nil)
}

// HasSpeechKeys reports which keys of its own the app has for voice.
func (a *App) HasSpeechKeys() (speaking, transcribing bool) {
	return a.secrets.SpeechKey != "", a.secrets.TranscribeKey != ""
}

// applySpeechKeys compares the draft's URLs with the app's, so call it before the app's settings are replaced.
func (a *App) applySpeechKeys(draft Draft) error {
	apply := func(name string, key, given *string, oldURL, url string) error {
		if given != nil {
			*key = *given
		} else if url != oldURL {
			*key = ""
		}
		if url == "" && *key != "" {
			return invalidSetting(name+"Key", errors.New("set "+name+"Url too: a key goes only to the URL that it was given for"))
		}
		if err := outbound.CheckURL(url); url != "" && err != nil {
			return invalidSetting(name+"Url", err)
		}
		return nil
	}
	return cmp.Or(
		apply("speech", &a.secrets.SpeechKey, draft.SpeechKey, a.SpeechURL, draft.SpeechURL),
		apply("transcribe", &a.secrets.TranscribeKey, draft.TranscribeKey, a.TranscribeURL, draft.TranscribeURL))
}

func (s *Service) newSpeech(app *App) (speech.Providers, error) {
	config := s.Speech
	// An app that sets its own URL inherits neither the install's keys, which must not be sent there, nor its model
	// names, which that server would not know.
	beside := speech.Endpoint{URL: s.Model.URL, Key: cmp.Or(app.secrets.ModelKey, s.Model.Key)}
	if app.ModelURL != "" {
		beside = speech.Endpoint{URL: app.ModelURL, Key: app.secrets.ModelKey, Client: s.Client}
		if !config.Speak.HasProvider() {
			if !config.Transcribe.HasProvider() {
				config.Transcribe.Model = ""
			}
			config = speech.Config{Transcribe: config.Transcribe}
		}
	}
	if app.SpeechURL != "" {
		config = speech.Config{Speak: speech.Endpoint{URL: app.SpeechURL, Key: app.secrets.SpeechKey, Client: s.Client}}
	}
	if app.TranscribeURL != "" {
		config.Transcribe = speech.Endpoint{URL: app.TranscribeURL, Key: app.secrets.TranscribeKey, Client: s.Client}
	}
	config.Speak.Model, config.Transcribe.Model = cmp.Or(app.SpeechModel, config.Speak.Model), cmp.Or(app.TranscribeModel, config.Transcribe.Model)
	config.Voice, config.API = cmp.Or(app.SpeechVoice, config.Voice), cmp.Or(app.SpeechAPI, config.API)
	return speech.New(config.WithDefaultProvider(beside))
}
