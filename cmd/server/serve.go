package main

import (
	"context"
	"fmt"
	"os"

	"github.com/sayso-dev/sayso/internal/apps"
)

type serveCommand struct{ serverFlags }

func (c *serveCommand) Run(ctx context.Context) error {
	p := newProcess()
	defer p.close()
	if err := p.start(ctx, c.serverFlags); err != nil {
		return err
	}
	if !c.configured() {
		fmt.Fprintln(os.Stderr, apps.ErrNoModel)
	}
	if err := offerSetUp(ctx, p); err != nil {
		return err
	}
	fmt.Println("Sayso:", p.url)
	return p.wait(ctx)
}

func offerSetUp(ctx context.Context, p *process) error {
	if needed, err := p.node.Accounts.NeedsSetUp(ctx); !needed || err != nil {
		return err
	}
	link, err := p.node.Accounts.SetUpLink(ctx)
	if err == nil {
		fmt.Printf("The dashboard has no operator yet. This link makes one; it works once, within %s.\nSet up: %s\n", timeLeft(link), link.URL(p.publicURL))
	}
	return err
}
