package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/internal/typescript"
	"github.com/sayso-dev/sayso/registry"
)

type typesCommand struct {
	Manifest   *os.File `arg:"" optional:"" help:"A JSON or YAML file, or - for standard input. Default: what --app has published."`
	App        string   `env:"SAYSO_APP" help:"The app's id."`
	PublishKey string   `env:"SAYSO_PUBLISH_KEY" placeholder:"KEY" help:"The app's publish key. Default: the admin key."`
	clientFlags
}

func (c *typesCommand) Run(ctx context.Context) error {
	text, err := c.manifestText(ctx)
	if err != nil {
		return err
	}
	manifest, _, err := configfile.ParseManifest(text)
	if err != nil {
		return fmt.Errorf("the manifest is not valid:\n%w", err)
	}
	_, err = fmt.Print(typescript.Actions(manifest))
	return err
}

func (c *typesCommand) manifestText(ctx context.Context) ([]byte, error) {
	if c.Manifest != nil {
		return io.ReadAll(io.LimitReader(c.Manifest, registry.MaxManifestBytes+1))
	}
	if c.App == "" {
		return nil, errors.New("give a manifest file, or --app to read what an app has published")
	}
	server, err := c.connect(c.PublishKey)
	if err != nil {
		return nil, err
	}
	var published jsontext.Value
	err = server.send(ctx, http.MethodGet, "/v1/apps/"+url.PathEscape(c.App)+"/registry", nil, &published)
	return published, err
}
