// Package provider asks a model over HTTP. It chooses the wire format, and does what all formats
// share: the transport, time limits and retries.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/model/chat"
	"github.com/sayso-dev/sayso/internal/model/responses"
	"github.com/sayso-dev/sayso/internal/model/wire"
)

// formats lists the wire formats by the name that [model.Config.API] gives them.
var formats = map[string]func(wire.Target) wire.Format{
	"chat":      chat.New,
	"responses": responses.New,
}

// The refusals of New that an app's settings can cause too. Their texts name the server's flags.
var (
	ErrNoName     = errors.New("name the model to use")
	ErrNoKey      = errors.New("set --model-key (OPENAI_API_KEY) to use OpenAI, or --model-url (OPENAI_BASE_URL) and --model to use another provider")
	ErrUnknownAPI = errors.New("--model-api (SAYSO_MODEL_API)")
)

// New checks config and returns its model. It makes no request.
func New(config model.Config) (model.Model, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(config.URL), model.DefaultURL))
	if err != nil || base.Hostname() == "" || !slices.Contains([]string{"http", "https"}, base.Scheme) {
		return nil, errors.New("--model-url (OPENAI_BASE_URL) must be an http or https URL, such as http://localhost:11434/v1")
	}
	host := strings.ToLower(base.Hostname())
	atOpenAI := strings.HasSuffix("."+host, ".api.openai.com")
	config.Name, config.Key = strings.TrimSpace(config.Name), strings.TrimSpace(config.Key)
	if atOpenAI {
		config.Name = cmp.Or(config.Name, model.DefaultName)
		config.API = cmp.Or(config.API, "responses")
	}
	switch {
	case config.Name == "":
		return nil, fmt.Errorf("%w at %s with --model (SAYSO_MODEL)", ErrNoName, base.Host)
	case atOpenAI && config.Key == "":
		return nil, ErrNoKey
	case config.FirstByte < 0 || config.Idle < 0 || config.MaxOutput < 0:
		return nil, errors.New("a model's time limits and token cap cannot be negative")
	}
	config.API = cmp.Or(config.API, "chat")
	config.FirstByte = cmp.Or(config.FirstByte, model.DefaultFirstByte)
	config.Idle = cmp.Or(config.Idle, model.DefaultIdle)
	config.MaxOutput = cmp.Or(config.MaxOutput, model.DefaultMaxOutput)

	newFormat, known := formats[config.API]
	if !known {
		return nil, fmt.Errorf(`%w is %q, and must be "%s"`, ErrUnknownAPI, config.API, strings.Join(slices.Sorted(maps.Keys(formats)), `" or "`))
	}
	target := wire.Target{
		Name:      config.Name,
		MaxOutput: config.MaxOutput,
		Source:    model.Digest(config.API + " " + base.Host + strings.TrimRight(base.Path, "/") + " " + config.Name),
		OpenAI:    atOpenAI || strings.HasSuffix(host, ".azure.com"),
		Mistral:   mistralName.MatchString(host + " " + config.Name),
		Dialect:   model.DialectOf(host + " " + config.Name),
	}
	return &client{config: config, target: target, format: newFormat(target), sdk: newSDKTransport(base, config), backoff: firstBackoff}, nil
}

// mistralName matches Mistral, Mixtral, Devstral, Magistral and the others of that family.
var mistralName = regexp.MustCompile(`(?i)[sx]tral\b`)
