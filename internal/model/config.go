package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// The defaults of a [Config].
const (
	DefaultName      = "gpt-6.1-terra" // at OpenAI only
	DefaultURL       = "https://api.openai.com/v1"
	DefaultFirstByte = time.Minute
	DefaultIdle      = time.Minute
	DefaultMaxOutput = 8192
)

// Config says which model to ask, and how. Nothing is read from the environment.
type Config struct {
	// Name is the model's name. It is required at any URL but OpenAI's.
	Name string
	// URL is the provider's base URL, which usually ends in /v1.
	URL string
	// Key is sent as the bearer. OpenAI requires one.
	Key string
	// API is "responses" or "chat". Empty means the first at OpenAI and the second elsewhere.
	API string
	// FirstByte limits the wait for a reply's first event, and Idle the wait for each later one.
	FirstByte, Idle time.Duration
	// MaxOutput caps the tokens of a reply, reasoning included.
	MaxOutput int
	// Client replaces the shared client, for URLs that need the outbound guard.
	Client *http.Client
}

// New checks config and returns its model. It makes no request.
func New(config Config) (Model, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(config.URL), DefaultURL))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("--model-url (OPENAI_BASE_URL) must be an http or https URL, such as http://localhost:11434/v1")
	}
	host := strings.ToLower(base.Hostname())
	atOpenAI := strings.HasSuffix("."+host, ".api.openai.com")
	config.Name, config.Key = strings.TrimSpace(config.Name), strings.TrimSpace(config.Key)
	if atOpenAI {
		config.Name = cmp.Or(config.Name, DefaultName)
		config.API = cmp.Or(config.API, "responses")
	}
	switch {
	case config.Name == "":
		return nil, fmt.Errorf("name the model to use at %s with --model (SAYSO_MODEL)", base.Host)
	case atOpenAI && config.Key == "":
		return nil, errors.New("set --model-key (OPENAI_API_KEY) to use OpenAI, or --model-url (OPENAI_BASE_URL) and --model to use another provider")
	case config.FirstByte < 0 || config.Idle < 0 || config.MaxOutput < 0:
		return nil, errors.New("a model's time limits and token cap cannot be negative")
	}
	config.API = cmp.Or(config.API, "chat")
	config.FirstByte = cmp.Or(config.FirstByte, DefaultFirstByte)
	config.Idle = cmp.Or(config.Idle, DefaultIdle)
	config.MaxOutput = cmp.Or(config.MaxOutput, DefaultMaxOutput)

	to := target{
		name:      config.Name,
		maxOutput: config.MaxOutput,
		source:    digest(config.API + " " + base.Host + strings.TrimRight(base.Path, "/") + " " + config.Name),
		openAI:    atOpenAI || strings.HasSuffix(host, ".azure.com"),
		mistral:   mistralName.MatchString(host + " " + config.Name),
		dialect:   dialectOf(host + " " + config.Name),
	}
	c := &client{config: config, source: to.source, sdk: newSDKTransport(base, config), backoff: firstBackoff}
	switch config.API {
	case "chat":
		c.api = chatAPI{to}
	case "responses":
		c.api = responsesAPI{to}
	default:
		return nil, fmt.Errorf(`--model-api (SAYSO_MODEL_API) is %q, and must be "responses" or "chat"`, config.API)
	}
	return c, nil
}

// target is what the shape of a request depends on.
type target struct {
	name      string
	maxOutput int
	source    string // see Replay.Source
	openAI    bool   // OpenAI's models, there or at Azure
	mistral   bool   // Mistral's models, whose chat template brings their rules to any host
	dialect   dialect
}

// mistralName matches Mistral, Mixtral, Devstral, Magistral and their kin.
var mistralName = regexp.MustCompile(`(?i)[sx]tral\b`)
