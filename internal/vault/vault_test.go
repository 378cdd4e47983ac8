package vault_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/vault"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAKeyIsRotatedWhileNodesWrite(t *testing.T) {
	in, ctx := apitest.New(t), t.Context()
	want := func(what string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", what, err, want)
		}
	}
	node := func(key string, previous ...string) (*apps.Service, error) {
		secrets, err := vault.Unlock(ctx, in.DB, key, previous...)
		return apps.New(apps.Config{DB: in.DB, Vault: secrets, Now: in.Now}), err
	}
	create := func(on *apps.Service, id string) error {
		_, err := on.Create(ctx, id, apps.Draft{}, "test")
		return err
	}
	_, err := node("new")
	want("the new key alone, too early", err, vault.ErrWrongKey)

	both, err := node("new", apitest.SecretKey)
	want("both keys", err, nil)
	want("a write with both keys", create(both, "early"), nil)
	_, err = in.Apps.Get(ctx, "early")
	want("a node that has not been restarted reads it", err, nil)

	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() { want("a write meanwhile", create(both, fmt.Sprint("app", i)), nil) })
		if i == 10 {
			_, err = both.Vault.Reseal(ctx, in.DB)
			want("resealing", err, nil)
		}
	}
	writers.Wait()

	want("a write by a node that was left behind", create(in.Apps, "late"), vault.ErrWrongKey)
	_, err = node(apitest.SecretKey, "another")
	want("the old key", err, vault.ErrWrongKey)
	fresh, err := node("new")
	want("the new key alone", err, nil)
	all, err := fresh.AllSettings(ctx)
	if err != nil || len(all) != 22 {
		t.Fatal(len(all), err)
	}
	for id := range all {
		app, err := fresh.Get(ctx, id)
		if want(id, err, nil); id == "shop" && app.TokenSecret() != in.Credentials.TokenSecret {
			t.Error("the shop's secret has changed")
		}
	}
}
