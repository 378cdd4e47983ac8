package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"net/netip"
	"time"

	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/store"
)

// skew is longer than a lease.
const skew = 30 * time.Second

// startSkewedNode starts a node whose clock is ahead. It runs in this process, since the server has no flag for that.
func (c *cluster) startSkewedNode(ctx context.Context) error {
	db, err := store.Open(ctx, c.databaseURL(skewedSlot))
	if err != nil {
		return err
	}
	server := httptest.NewUnstartedServer(nil)
	skewed, err := node.Start(ctx, node.Config{
		DB: db, SecretKey: c.secretKey, AdminKey: c.adminKey, URL: "http://" + server.Listener.Addr().String(),
		AllowPrivate:  []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		Model:         model.Config{Name: "mock", URL: c.mocks.URL + "/v1", Key: "mock", FirstByte: modelTimeout, Idle: modelTimeout},
		HistoryTokens: 32_000,
		Admission:     admission.Limits{RequestsPerUser: 100, SyncsPerMinute: 300, Bytes: 512 << 20, WriteTime: admission.WriteTime},
		Now:           func() time.Time { return time.Now().Add(skew) }, Log: slog.New(slog.NewTextHandler(c.log, nil)),
	})
	if err != nil {
		return err
	}
	server.Config.Handler = skewed.Handler
	server.Start()
	c.skewedURL = server.URL
	return nil
}

func (c *cluster) followOnSkewedNode(ctx context.Context) error {
	p := c.openPage("ada")
	running := p.on(0).begin(ctx, message("1s", rand.Text()))
	synced := p.on(skewedSlot).begin(ctx, nil)()
	if run := running(); run.outcome() != "success" || synced.outcome() != "success" {
		return fmt.Errorf("a node whose clock is ahead disturbed a run: %s%s", run.body, synced.body)
	}
	return nil
}
