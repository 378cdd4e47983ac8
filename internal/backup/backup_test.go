package backup_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/backup"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func backUp(t *testing.T, url string) []byte {
	t.Helper()
	var file bytes.Buffer
	must(backup.Write(t.Context(), url, &file))(t)
	return file.Bytes()
}

func restore(t *testing.T, data []byte, url, key string) error {
	file, err := backup.Open(bytes.NewReader(data), int64(len(data)), key)
	if err != nil {
		return err
	}
	return file.Restore(t.Context(), url)
}

func restored(t *testing.T, data []byte) (url string) {
	t.Helper()
	url = pgtest.URL(t)
	must(0, restore(t, data, url, apitest.SecretKey))(t)
	return url
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestABackupIsOfOneMomentThoughNodesServe(t *testing.T) {
	t.Parallel()
	d, _ := fill(t)
	before := d.Rows()
	var file bytes.Buffer
	manifest := must(backup.Write(t.Context(), d.DatabaseURL, writerFunc(func(p []byte) (int, error) {
		if file.Len() == 0 {
			if bytes.Contains(p, []byte("tables/threads")) {
				t.Error("threads were copied before anything could change")
			}
			d.Chat("late").Fill("late")
		}
		return file.Write(p)
	})))(t)
	if diff := cmp.Diff(before, d.AddNode(restored(t, file.Bytes())).Rows()); diff != "" || len(manifest.Tables) != len(before) {
		t.Error(diff)
	}
}

// edited returns a backup, with good checksums, in which a pattern is replaced in one file.
func edited(t *testing.T, data []byte, name, pattern, with string) []byte {
	var out bytes.Buffer
	from, to := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(t), zip.NewWriter(&out)
	for _, file := range from.File {
		content := must(fs.ReadFile(from, file.Name))(t)
		if file.Name == name {
			content = regexp.MustCompile(pattern).ReplaceAll(content, []byte(with))
		}
		must(must(to.Create(file.Name))(t).Write(content))(t)
	}
	must(0, to.Close())(t)
	return out.Bytes()
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Chat("ada").Say("hello")
	good, before, target := backUp(t, in.DatabaseURL), in.Rows(), pgtest.URL(t)
	flipped := bytes.Clone(good)
	flipped[bytes.Index(good, []byte("tables/messages"))+60] ^= 1
	for name, test := range map[string]struct {
		data     []byte
		url, key string
		want     error
	}{
		"a database in use": {good, in.DatabaseURL, apitest.SecretKey, backup.ErrNotEmpty},
		"another key":       {good, target, "another", backup.ErrWrongKey},
		"an empty file":     {nil, target, apitest.SecretKey, backup.ErrDamaged},
		"half a file":       {good[:len(good)/2], target, apitest.SecretKey, backup.ErrDamaged},
		"a byte short":      {good[:len(good)-1], target, apitest.SecretKey, backup.ErrDamaged},
		"a flipped bit":     {flipped, target, apitest.SecretKey, backup.ErrDamaged},
		"missing rows":      {edited(t, good, "tables/messages", `(?s).*`, ""), target, apitest.SecretKey, backup.ErrDamaged},
		"a newer schema":    {edited(t, good, "manifest.json", `"schema": \d+`, `"schema": 99999`), target, apitest.SecretKey, backup.ErrTooNew},
	} {
		if err := restore(t, test.data, test.url, test.key); !errors.Is(err, test.want) {
			t.Errorf("%s: %v, want %v", name, err, test.want)
		}
	}
	must(0, restore(t, good, target, apitest.SecretKey))(t)
	if diff := cmp.Diff(before, in.Rows()) + cmp.Diff(before, in.AddNode(target).Rows()); diff != "" {
		t.Error(diff)
	}
	if _, err := backup.Write(t.Context(), pgtest.URL(t), io.Discard); err == nil {
		t.Error("a database without Sayso was backed up")
	}
}

func TestABackupOfTheFirstSchemaRestoresIntoTheLatest(t *testing.T) {
	t.Parallel()
	in, url := apitest.New(t), pgtest.URL(t)
	config := in.DB.Pool.Config().ConnConfig
	config.Database = must(pgx.ParseConfig(url))(t).Database
	old := stdlib.OpenDB(*config)
	defer old.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, old, migrations.Files))(t).UpTo(t.Context(), 1))(t)
	must(old.ExecContext(t.Context(), "INSERT INTO install (key_check) VALUES ($1)", must(in.DB.SecretGetLocked(t.Context(), seal.KeyCheckName))(t)))(t)

	data := backUp(t, url)
	if file := must(backup.Open(bytes.NewReader(data), int64(len(data)), apitest.SecretKey))(t); file.Schema != 1 {
		t.Fatalf("the backup is of schema %d", file.Schema)
	}
	if file := backUp(t, restored(t, data)); !bytes.Contains(file, []byte("tables/events")) {
		t.Error("the restored database was not migrated")
	}
}
