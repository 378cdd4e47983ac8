// Package speech turns recordings into text and text into sound, through OpenAI or a compatible server.
// It keeps no audio, and its errors hold none.
package speech

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/model"
)

// The defaults at OpenAI. Anywhere else a model must be named, and the server chooses the voice.
const (
	DefaultTranscribeModel = "gpt-transcribe"
	DefaultSpeechModel     = "gpt-realtime-2.1-mini"
	DefaultVoice           = "marin"
)

// Endpoint is one model at one provider. An empty URL is OpenAI's.
type Endpoint struct {
	URL, Key, Model string
	// Client replaces the shared client, for URLs that need the outbound guard.
	Client *http.Client
}

// HasProvider reports whether the endpoint has a provider of its own.
func (e Endpoint) HasProvider() bool { return e.URL != "" || e.Key != "" }

// or returns e, or else e's model at the other endpoint's provider. It takes the URL and the key together,
// so that a key is only ever sent to the URL that it was set with.
func (e Endpoint) or(other Endpoint) Endpoint {
	if e.HasProvider() {
		return e
	}
	other.Model = e.Model
	return other
}

// Config says who transcribes and who speaks.
type Config struct {
	Transcribe, Speak Endpoint
	Voice             string
	// API is "realtime" or "speech". Empty means the first at OpenAI and the second elsewhere.
	API string
}

// WithDefaultProvider fills in the providers that are not set. Speech defaults to the language model's provider, and
// transcription defaults to the provider of speech.
func (c Config) WithDefaultProvider(model Endpoint) Config {
	c.Speak = c.Speak.or(model)
	c.Transcribe = c.Transcribe.or(c.Speak)
	return c
}

// Providers are the two halves of voice. Either is nil if nothing names a model for it.
type Providers struct {
	Transcriber *Transcriber
	Speaker     *Speaker
}

// New checks config and returns its providers. It makes no request.
func New(config Config) (providers Providers, err error) {
	transcriber, err := newProvider(config.Transcribe, DefaultTranscribeModel)
	if err != nil {
		return Providers{}, fmt.Errorf("transcription: %w", err)
	}
	synthesiser, err := newProvider(config.Speak, DefaultSpeechModel)
	if err != nil {
		return Providers{}, fmt.Errorf("speech: %w", err)
	}
	if config.API != "" && config.API != "realtime" && config.API != "speech" {
		return Providers{}, fmt.Errorf(`the speech API is %q, and must be "realtime" or "speech"`, config.API)
	}
	if transcriber != nil {
		providers.Transcriber = &Transcriber{*transcriber}
	}
	if synthesiser != nil {
		realtimeByDefault := config.API == "" && synthesiser.atOpenAI
		speaker := &Speaker{provider: *synthesiser, voice: config.Voice, realtime: config.API == "realtime" || realtimeByDefault}
		if synthesiser.atOpenAI {
			speaker.voice = cmp.Or(speaker.voice, DefaultVoice)
		}
		providers.Speaker = speaker
	}
	return providers, nil
}

// newProvider checks an endpoint. It returns nil if the endpoint names no model and has no default.
func newProvider(e Endpoint, openAIModel string) (*provider, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(e.URL), model.DefaultURL))
	if err != nil || base.Hostname() == "" || !slices.Contains([]string{"http", "https"}, base.Scheme) {
		return nil, errors.New("the URL must be an http or https one, such as http://localhost:8000/v1")
	}
	p := &provider{
		base: base, key: strings.TrimSpace(e.Key), model: strings.TrimSpace(e.Model), client: cmp.Or(e.Client, sharedClient),
		atOpenAI: strings.HasSuffix("."+strings.ToLower(base.Hostname()), ".api.openai.com"),
	}
	switch {
	case p.atOpenAI && p.key != "":
		p.model = cmp.Or(p.model, openAIModel)
	case p.model == "":
		return nil, nil
	case p.atOpenAI:
		return nil, errors.New("set a key to use OpenAI, or the URL of another provider")
	}
	return p, nil
}
