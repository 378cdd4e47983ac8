package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/api"
	"github.com/sayso-dev/sayso/internal/apps"
)

type createAppCommand struct {
	ID         string   `arg:"" help:"A short name, such as shop."`
	BackendURL string   `env:"SAYSO_BACKEND_URL" placeholder:"URL" help:"Where backend actions are delivered."`
	APIURL     string   `env:"SAYSO_API_URL" name:"api-url" placeholder:"URL" help:"The base URL of your existing API, for imported actions."`
	Origins    []string `env:"SAYSO_ORIGINS" aliases:"origin" placeholder:"ORIGIN" help:"The pages that embed the widget, such as https://app.example.com."`
	tokenFlags
	clientFlags
}

func (c *createAppCommand) Run(ctx context.Context) error {
	server, err := c.connect("")
	if err != nil {
		return err
	}
	body, err := json.Marshal(struct {
		ID string `json:"id"`
		apps.Settings
	}{c.ID, apps.Settings{BackendURL: c.BackendURL, APIURL: c.APIURL, Origins: c.Origins, TokenKeys: c.keys()}})
	if err != nil {
		return err
	}
	var made api.CreatedApp
	if err := server.send(ctx, http.MethodPost, "/v1/apps", body, &made); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Made the app. Give its backend these variables; the secrets are shown only now.")
	fmt.Printf("SAYSO_URL=%s\nSAYSO_APP=%s\nSAYSO_TOKEN_SECRET=%s\nSAYSO_SIGNING_SECRET=%s\nSAYSO_PUBLISH_KEY=%s\n",
		server.url, made.ID, made.TokenSecret, made.SigningSecret, made.PublishKey)
	c.printVariables()
	for _, warning := range made.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	return nil
}
