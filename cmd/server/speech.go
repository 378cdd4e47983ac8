package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/speech"
)

type speechFlags struct {
	SpeechModel     string `env:"SAYSO_SPEECH_MODEL" placeholder:"NAME" help:"The model that speaks. Only OpenAI has a default."`
	SpeechVoice     string `env:"SAYSO_SPEECH_VOICE" placeholder:"NAME" help:"Its voice."`
	SpeechURL       string `env:"SAYSO_SPEECH_URL" placeholder:"URL" help:"The base URL for speech. Default: the model's, with its key."`
	SpeechKey       string `env:"SAYSO_SPEECH_KEY" placeholder:"KEY" help:"The key for --speech-url. Alone, it is a key for OpenAI."`
	SpeechAPI       string `env:"SAYSO_SPEECH_API" name:"speech-api" placeholder:"API" help:"realtime or speech. Default: realtime for OpenAI, speech for any other URL."`
	TranscribeModel string `env:"SAYSO_TRANSCRIBE_MODEL" placeholder:"NAME" help:"The model that transcribes. Only OpenAI has a default."`
	TranscribeURL   string `env:"SAYSO_TRANSCRIBE_URL" placeholder:"URL" help:"The base URL for transcription. Default: that for speech, with its key."`
	TranscribeKey   string `env:"SAYSO_TRANSCRIBE_KEY" placeholder:"KEY" help:"The key for --transcribe-url. Alone, it is a key for OpenAI."`
}

// speechConfig checks the flags, so that a mistake in them is found at start.
func (f speechFlags) speechConfig(modelConfig model.Config) (speech.Config, error) {
	config := speech.Config{
		Speak:      speech.Endpoint{URL: f.SpeechURL, Key: f.SpeechKey, Model: f.SpeechModel},
		Transcribe: speech.Endpoint{URL: f.TranscribeURL, Key: f.TranscribeKey, Model: f.TranscribeModel},
		Voice:      f.SpeechVoice, API: f.SpeechAPI,
	}
	providers, err := speech.New(config.WithDefaultProvider(speech.Endpoint{URL: modelConfig.URL, Key: modelConfig.Key}))
	switch {
	case err != nil:
		return config, fmt.Errorf("%w; see the --speech and --transcribe flags", err)
	case f.TranscribeURL != "" && providers.Transcriber == nil:
		return config, errors.New("name the model at --transcribe-url with --transcribe-model (SAYSO_TRANSCRIBE_MODEL)")
	case f.SpeechURL != "" && providers == speech.Providers{}:
		return config, errors.New("name the models at --speech-url with --speech-model (SAYSO_SPEECH_MODEL) and --transcribe-model (SAYSO_TRANSCRIBE_MODEL)")
	}
	return config, nil
}

// offerBrowserSpeech turns on the browser's own speech for the demo, if no speech provider is configured.
func offerBrowserSpeech(ctx context.Context, all *apps.Service) error {
	app, err := all.Get(ctx, demoApp)
	if err != nil {
		return err
	}
	needed := app.Speech().Transcriber == nil || app.Speech().Speaker == nil
	if app.Speech().Transcriber == nil {
		fmt.Println("Voice uses the browser's own recognition, which may send audio to the browser's maker.")
	}
	if app.BrowserSpeech == needed {
		return nil
	}
	_, err = all.Configure(ctx, demoApp, func(draft *apps.Draft) error {
		draft.BrowserSpeech = needed
		return nil
	}, demoActor)
	return err
}
