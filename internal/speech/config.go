// Package speech turns recordings into text and text into sound, through OpenAI or a compatible server.
// It keeps no audio, and its errors hold none.
package speech

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

// Apart reports whether the endpoint has a provider of its own.
func (e Endpoint) Apart() bool { return e.URL != "" || e.Key != "" }

// or takes another's URL and key together, so a key only ever goes to the URL that it was set beside.
func (e Endpoint) or(other Endpoint) Endpoint {
	if e.Apart() {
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

// Beside fills in the providers that are not set apart: speech uses the model's, and transcription that of speech.
func (c Config) Beside(model Endpoint) Config {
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
	hears, err := newProvider(config.Transcribe, DefaultTranscribeModel)
	if err != nil {
		return Providers{}, fmt.Errorf("transcription: %w", err)
	}
	speaks, err := newProvider(config.Speak, DefaultSpeechModel)
	if err != nil {
		return Providers{}, fmt.Errorf("speech: %w", err)
	}
	if config.API != "" && config.API != "realtime" && config.API != "speech" {
		return Providers{}, fmt.Errorf(`the speech API is %q, and must be "realtime" or "speech"`, config.API)
	}
	if hears != nil {
		providers.Transcriber = &Transcriber{*hears}
	}
	if speaks != nil {
		speaker := &Speaker{provider: *speaks, voice: config.Voice, realtime: config.API == "realtime" || config.API == "" && speaks.atOpenAI}
		if speaks.atOpenAI {
			speaker.voice = cmp.Or(speaker.voice, DefaultVoice)
		}
		providers.Speaker = speaker
	}
	return providers, nil
}

// newProvider returns nil where there is no model to ask.
func newProvider(e Endpoint, openAIModel string) (*provider, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(e.URL), model.DefaultURL))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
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
