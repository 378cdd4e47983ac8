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
	if err := offerSetUp(ctx, n); err != nil {
		return err
	}
	fmt.Println("Sayso:", n.url)
	return n.wait(ctx)
}

func offerSetUp(ctx context.Context, n *node) error {
	if needed, err := n.accounts.NeedsSetUp(ctx); !needed || err != nil {
		return err
	}
	link, err := n.accounts.SetUpLink(ctx)
	if err == nil {
		fmt.Printf("The dashboard has no operator yet. This link makes one; it works once, within %s.\nSet up: %s\n", timeLeft(link), link.URL(n.publicURL))
	}
	return err
}
