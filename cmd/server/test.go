package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/scenario"
)

type testCommand struct {
	File       string `arg:"" help:"The scenarios, in YAML or JSON."`
	App        string `env:"SAYSO_APP" required:"" help:"The app's id."`
	PublishKey string `env:"SAYSO_PUBLISH_KEY" placeholder:"KEY" help:"The app's publish key. Default: the admin key."`
	clientFlags
}

func (c *testCommand) Run(ctx context.Context) error {
	data, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	scenarios, err := scenario.Parse(data)
	if err != nil {
		return fmt.Errorf("%s cannot be run:\n%w", c.File, err)
	}
	server, err := c.connect(c.PublishKey)
	if err != nil {
		return err
	}
	return scenario.Run(ctx, func(ctx context.Context, path string, request, answer any) error {
		path = "/v1/apps/" + url.PathEscape(c.App) + path
		if request == nil {
			return server.send(ctx, http.MethodGet, path, nil, answer)
		}
		body, err := json.Marshal(request)
		if err != nil {
			return err
		}
		return server.send(ctx, http.MethodPost, path, body, answer)
	}, scenarios, os.Stdout)
}
