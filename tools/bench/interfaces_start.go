package main

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/sayso-dev/sayso/internal/identity"
)

// startEmbedded runs a node with an embedded Postgres in dir. The node gets the environment that it needs to find
// Postgres's cached files.
func (r *rig) startEmbedded(ctx context.Context, dir string) (*process, error) {
	return r.startNodeWith(ctx, []string{"HOME=" + os.Getenv("HOME"), "XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME"), "PATH=" + os.Getenv("PATH")}, "--data-dir="+dir)
}

func (r *rig) emptyFolder() (string, error) {
	dir, err := newDataDir()
	if err == nil {
		r.onClose(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// timeStart measures from starting a node until a request to it has succeeded, and stops it again.
func (r *rig) timeStart(ctx context.Context, dir string, request func(*process) error) (time.Duration, error) {
	began := time.Now()
	node, err := r.startEmbedded(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer node.stop()
	err = request(node)
	return time.Since(began), err
}

func firstStart(ctx context.Context, r *rig) job {
	return func() (time.Duration, error) {
		dir, err := r.emptyFolder()
		if err != nil {
			return 0, err
		}
		return r.timeStart(ctx, dir, func(node *process) error {
			_, err := fetch(ctx, http.MethodGet, node.URL+"/readyz", "", nil)
			return err
		})
	}
}

func prepareRestart(ctx context.Context, r *rig, actions int) (job, error) {
	dir, err := r.emptyFolder()
	if err != nil {
		return nil, err
	}
	var token string
	_, err = r.timeStart(ctx, dir, func(node *process) error {
		credentials, err := r.createApp(ctx, node, object{"id": appID})
		if err != nil {
			return err
		}
		if _, err = fetch(ctx, http.MethodPut, appURL(node, appID)+"/registry", r.adminKey, generatedManifest(actions, 0)); err == nil {
			token, err = identity.Mint(credentials.TokenSecret, appID, identity.User{Sub: "user", Permissions: permissionsFor(fewActions)}, time.Now())
		}
		return err
	})
	return func() (time.Duration, error) {
		return r.timeStart(ctx, dir, func(node *process) error {
			return expect(ctx, http.MethodGet, appURL(node, appID)+"/actions", token, nil, `"needs":`, fewActions)
		})
	}, err
}
