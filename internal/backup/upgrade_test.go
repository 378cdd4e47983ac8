package backup_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/backup"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/migrations"
)

const firstReleaseSchema = 10

// knownTokens is written for the first release's schema. The fixture has only the hashes of its cookies and one link, so
// this gives its sign-ins cookies that the test knows, and adds a link of every other kind.
const knownTokens = `
	UPDATE sign_ins SET hash = sha256(('cookie of ' || person)::bytea);
	INSERT INTO people VALUES ('demo', '', true, '2027-01-01');
	INSERT INTO links (id, hash, purpose, person, app_id, role, reads_conversations, made_by, expires_at)
	SELECT gen_random_uuid(), sha256(token::bytea), purpose, person, app, role, false, made_by, '2027-01-08' FROM (VALUES
		('recovery',   'recovery',   'product', '',     '',          ''),
		('demo',       'demo',       'demo',    '',     '',          ''),
		('set-up',     'set_up',     '',        '',     '',          ''),
		('by-key',     'invitation', '',        'shop', 'developer', 'admin key'),
		('by-product', 'invitation', '',        'shop', 'viewer',    'product')
	) AS given (token, purpose, person, app, role, made_by)`

// firstRelease returns a database as the first release left it, which no later migration has touched.
func firstRelease(t *testing.T) (url string, made notes) {
	data, made := readFixture(t, "testdata/v0.1.zip")
	file := must(backup.Open(bytes.NewReader(data), int64(len(data)), apitest.SecretKey))(t)
	url = pgtest.URL(t)
	must(0, backup.RestoreAsItWas(file, t.Context(), url))(t)
	db := stdlib.OpenDB(*must(pgx.ParseConfig(url))(t))
	defer db.Close()
	must(db.ExecContext(t.Context(), "ALTER TABLE "+store.VersionTable+" RENAME TO goose_db_version"))(t)
	// The fixture is older than the release's last migrations.
	must(must(goose.NewProvider(goose.DialectPostgres, db, migrations.Files))(t).UpTo(t.Context(), firstReleaseSchema))(t)
	must(db.ExecContext(t.Context(), knownTokens))(t)
	return url, made
}

func TestTheFirstReleasesDatabaseUpgradesWhole(t *testing.T) {
	t.Parallel()
	for name, upgrade := range map[string]func(t *testing.T, url string) string{
		"in place":                      func(_ *testing.T, url string) string { return url },
		"by a backup from this version": func(t *testing.T, url string) string { return restored(t, backUp(t, url)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, made := firstRelease(t)
			d := opensWhole(t, upgrade(t, url), made)
			signInsAndLinksWork(t, d)
			keyRotates(t, d, made)
		})
	}
}

func TestAnUpgradeTellsWhoEndedAGrant(t *testing.T) {
	t.Parallel()
	url, made := firstRelease(t)
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `
		INSERT INTO audit (app_id, at, type, actor, org, thread, conversation, call_id, action, status, detail)
		SELECT app_id, at, type, who, org, '', conversation, '', action, 'revoked', detail
		FROM audit, unnest(ARRAY['ada', 'pia']) AS who WHERE status = 'granted'`))(t)
	apitest.Reopen(t, url, made.Credentials, made.At)
	rows := must(conn.Query(t.Context(), "SELECT actor || ' ' || status FROM audit WHERE by_operator"))(t)
	ended := must(pgx.CollectRows(rows, pgx.RowTo[string]))(t)
	if !slices.Equal(ended, []string{"pia revoked"}) {
		t.Errorf("the operators' events are %q", ended)
	}
}

func signInsAndLinksWork(t *testing.T, d *dashboardtest.Dashboard) {
	ctx := t.Context()
	identify := func(cookie string) accounts.Person { return must(d.Accounts.Identify(ctx, cookie))(t) }
	redeem := func(token, name string) accounts.Person {
		return identify(must(d.Accounts.Redeem(ctx, token, accounts.Login{Name: name, Password: "a new long password"}))(t))
	}
	operator, product := identify("cookie of operator"), identify("cookie of product")
	if operator.Name != "operator" || !operator.Operator {
		t.Errorf("the operator's cookie signs in %+v", operator)
	}
	if product.Name != "product" || product.Operator || product.In("shop").Role != accounts.Product {
		t.Errorf("the member's cookie signs in %+v", product)
	}
	d.Stranger().Post("/sign-in", "name", "product", "password", dashboardtest.Password).Want(http.StatusSeeOther)
	if demo := identify(must(d.Accounts.EnterDemo(ctx, "demo"))(t)); demo.Name != accounts.DemoName {
		t.Errorf("the demo's link signs in %+v", demo)
	}

	d.Stranger().Post("/link", "token", "recovery").Want(http.StatusOK, "<strong>product</strong>")
	if recovered := redeem("recovery", ""); recovered.ID != product.ID || identify("cookie of product").Name != "" {
		t.Errorf("the recovery link signs in %+v, or left the old cookie working", recovered)
	}

	// An invitation ends with its maker's membership, so this shows that it still knows its maker.
	d.Stranger().Post("/link", "token", "by-product").Want(http.StatusOK, "product invites you")
	d.Admin("DELETE", apitest.App+"/members/product", nil).Want(http.StatusNoContent)
	d.Stranger().Post("/link", "token", "by-product").Want(http.StatusNotFound)
	if joined := redeem("by-key", "joined"); joined.In("shop").Role != accounts.Developer {
		t.Errorf("the admin key's invitation made %+v", joined)
	}
	if second := redeem("set-up", "second"); !second.Operator {
		t.Errorf("the set-up link made %+v", second)
	}
}

func keyRotates(t *testing.T, d *dashboardtest.Dashboard, made notes) {
	ctx := t.Context()
	must(must(seal.Unlock(ctx, d.DB, "new", apitest.SecretKey))(t).Rotate(ctx, d.DB))(t)
	config := d.Apps.Config
	config.Keyring = must(seal.Unlock(ctx, d.DB, "new"))(t)
	if app := must(apps.New(config).Get(ctx, "shop"))(t); app.TokenSecret() != made.Credentials.TokenSecret {
		t.Error("the token secret has changed")
	}
}

func TestARoutineKeepsTheDaysForWhichItWasApproved(t *testing.T) {
	t.Parallel()
	url, _ := firstRelease(t)
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `
		INSERT INTO routines (id, app_id, org, sub, terms, created_at, expires_at)
		SELECT cron, 'shop', '', 'cy', ('{"schedule":"' || cron || '","timeZone":"UTC","instruction":"a\u0000","actions":[]}')::json, '2027-01-01', '2027-04-01'
		FROM unnest(ARRAY['0 9 1 * 1', '0 9 * * 1']) AS cron`))(t)
	db := must(store.Open(t.Context(), url))(t)
	defer db.Close()
	now := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	got := map[string]string{}
	for _, r := range must(routines.Live(t.Context(), db, grants.Holder{App: "shop", Sub: "cy"}, now))(t) {
		got[r.Cron] = fmt.Sprint(r.Upcoming(now)[0].Format("01-02 "), r.BothDays)
	}
	if want := (map[string]string{"0 9 1 * 1": "02-01 true", "0 9 * * 1": "01-04 false"}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
