package main

import (
	"context"
	"fmt"
	"os"
)

type serveCommand struct{ serverFlags }

func (c *serveCommand) Run(ctx context.Context) error {
	n := newNode()
	defer n.close()
	if err := n.start(ctx, c.serverFlags); err != nil {
		return err
	}
	if !c.configured() {
		fmt.Fprintln(os.Stderr, configureModel)
	}
	fmt.Println("Sayso:", n.url)
	return n.wait(ctx)
}
