package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/sayso-dev/sayso/internal/apps"
)

type publishCommand struct {
	Manifest     kong.FileContentFlag `arg:"" help:"A JSON or YAML file, or - for standard input."`
	App          string               `env:"SAYSO_APP" required:"" help:"The app's id."`
	PublishKey   string               `env:"SAYSO_PUBLISH_KEY" placeholder:"KEY" help:"The app's publish key. Default: the admin key."`
	DryRun       bool                 `env:"SAYSO_DRY_RUN" help:"Report what would change, and publish nothing."`
	FailOnLooser bool                 `env:"SAYSO_FAIL_ON_LOOSER" help:"Fail, and publish nothing, if any action would get looser."`
	clientFlags
}

func (c *publishCommand) Run(ctx context.Context) error {
	server, err := c.connect(c.PublishKey)
	if err != nil {
		return err
	}
	path := fmt.Sprintf("/v1/apps/%s/registry?dryRun=%t&failOnLooser=%t", url.PathEscape(c.App), c.DryRun, c.FailOnLooser)
	var published apps.Published
	if err := server.send(ctx, http.MethodPut, path, c.Manifest, &published); err != nil {
		return err
	}
	if report := strings.TrimSpace(published.String()); report != "" {
		fmt.Println(report)
	}
	switch {
	case c.DryRun:
		fmt.Printf("Dry run: %s stays at version %d.\n", c.App, published.Version)
	case published.Stored:
		fmt.Printf("Published version %d of %s.\n", published.Version, c.App)
	default:
		fmt.Printf("%s stays at version %d.\n", c.App, published.Version)
	}
	return nil
}
