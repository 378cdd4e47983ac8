package main

import (
	"context"
	"fmt"
	"os"

	"github.com/sayso-dev/sayso/internal/apps"
)

type serveCommand struct{ serverFlags }

func (c *serveCommand) Run(ctx context.Context) error {
	n := newNode()
	defer n.close()
	if err := n.start(ctx, c.serverFlags); err != nil {
		return err
	}
	if !c.configured() {
		fmt.Fprintln(os.Stderr, apps.ErrNoModel)
	}
	fmt.Println("Sayso:", n.url)
	return n.wait(ctx)
}
