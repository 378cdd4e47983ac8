package seal_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/seal"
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
		keyring, err := seal.Unlock(ctx, in.DB, key, previous...)
		return apps.New(apps.Config{DB: in.DB, Keyring: keyring, Now: in.Now}), err
	}
	create := func(on *apps.Service, id string) error {
		_, err := on.Create(ctx, id, apps.Draft{}, "test")
		return err
	}
	_, err := node("new")
	want("the new key alone, too early", err, seal.ErrWrongKey)

	both, err := node("new", apitest.SecretKey)
	want("both keys", err, nil)
	want("a write with both keys", create(both, "early"), nil)
	_, err = in.Apps.Get(ctx, "early")
	want("a node that has not been restarted reads it", err, nil)

	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() { want("a write meanwhile", create(both, fmt.Sprint("app", i)), nil) })
		if i == 10 {
			_, err = both.Keyring.Rotate(ctx, in.DB)
			want("resealing", err, nil)
		}
	}
	writers.Wait()

	want("a write by a node that was left behind", create(in.Apps, "late"), seal.ErrWrongKey)
	_, err = node(apitest.SecretKey, "another")
	want("the old key", err, seal.ErrWrongKey)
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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put stores secrets of a kind that the product does not have. Each one's value is its name.
func put(t *testing.T, in *apitest.Install, count int) {
	t.Helper()
	check(t, pgx.BeginFunc(t.Context(), in.DB.Pool, func(tx pgx.Tx) (err error) {
		for i := range count {
			name := fmt.Sprint("test/", i)
			err = errors.Join(err, in.Apps.Keyring.Put(t.Context(), in.DB.WithTx(tx), "shop", name, []byte(name)))
		}
		return err
	}))
}

func stored(t *testing.T, in *apitest.Install) map[string][]byte {
	t.Helper()
	var all map[string][]byte
	check(t, in.DB.Pool.QueryRow(t.Context(), "SELECT json_object_agg(name, translate(encode(sealed, 'base64'), E'\\n', '')) FROM secrets").Scan(&all))
	return all
}

func TestRotationCoversAKindOfSecretThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	const overOnePage = 520
	in, ctx := apitest.New(t), t.Context()
	put(t, in, overOnePage)
	both, err := seal.Unlock(ctx, in.DB, "new", apitest.SecretKey)
	check(t, err)
	if resealed, err := both.Rotate(ctx, in.DB); err != nil || resealed != overOnePage+1 {
		t.Fatalf("resealed %d (%v), want those that were put and the shop's keys", resealed, err)
	}

	onlyNew, err := seal.Unlock(ctx, in.DB, "new")
	check(t, err)
	secrets := stored(t, in)
	for i := range overOnePage {
		name := fmt.Sprint("test/", i)
		if secret, err := onlyNew.Open(name, secrets[name]); err != nil || string(secret) != name {
			t.Fatalf("%s opens as %q (%v)", name, secret, err)
		}
	}
	if _, err := onlyNew.Open("test/1", secrets["test/2"]); err == nil {
		t.Error("a secret opens under another's name")
	}
}

func TestARotationThatCannotOpenASecretChangesNothing(t *testing.T) {
	t.Parallel()
	in, ctx := apitest.New(t), t.Context()
	put(t, in, 2)
	_, err := in.DB.Pool.Exec(ctx, "UPDATE secrets SET sealed = 'damaged' WHERE name = 'test/1'")
	check(t, err)
	before := in.Rows()["secrets"]
	both, err := seal.Unlock(ctx, in.DB, "new", apitest.SecretKey)
	check(t, err)
	if _, err := both.Rotate(ctx, in.DB); err == nil || !strings.Contains(err.Error(), "test/1") {
		t.Errorf("the error does not name the secret: %v", err)
	}
	if in.Rows()["secrets"] != before {
		t.Error("some secrets were resealed")
	}
}

func TestAnAppsSecretsAreDeletedWithIt(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	put(t, in, 2)
	in.Admin("POST", "/v1/apps", `{"id":"crm"}`).Want(http.StatusCreated)
	_, err := in.DB.Pool.Exec(t.Context(), `DELETE FROM revisions WHERE app_id = 'shop'; DELETE FROM registries WHERE app_id = 'shop';
		DELETE FROM signals WHERE app_id = 'shop'; DELETE FROM apps WHERE id = 'shop'`)
	check(t, err)
	if left := slices.Sorted(maps.Keys(stored(t, in))); !slices.Equal(left, []string{"app/crm", seal.KeyCheckName}) {
		t.Errorf("the secrets that are left are %q", left)
	}
}
