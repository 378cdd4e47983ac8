package pgtest_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestNoTestSeesWhatAnEarlierOneDid(t *testing.T) {
	t.Parallel()
	template := pgtest.Template{Name: "shops", Prepare: func(url string) error {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			return err
		}
		_, err = conn.Exec(ctx, `CREATE TABLE shops (id serial PRIMARY KEY); CREATE TABLE orders (shop int REFERENCES shops);
			CREATE TABLE versions (id serial, name text); INSERT INTO versions (name) VALUES ('first')`)
		return errors.Join(err, conn.Close(ctx))
	}}
	const (
		describe = `SELECT concat_ws(' ', (SELECT count(*) FROM shops), (SELECT count(*) FROM orders), (SELECT string_agg(name, ',') FROM versions),
			(SELECT count(*) FROM pg_attribute WHERE attrelid = 'orders'::regclass AND attnum > 0), current_setting('default_transaction_read_only'),
			nextval('shops_id_seq'), nextval('versions_id_seq')), (SELECT oid FROM pg_database WHERE datname = current_database())`
		likeNew = "0 0 first 1 off 1 2"
	)
	var (
		lastID      uint32
		lastURL     string
		wantsReused bool
	)
	for _, c := range []struct {
		change string
		reused bool
	}{
		{"INSERT INTO shops DEFAULT VALUES; INSERT INTO orders SELECT id FROM shops", true},
		{"UPDATE versions SET name = 'second'", false},
		{"DELETE FROM versions", false},
		{"DROP TABLE versions", false},
		{"ALTER TABLE orders ADD note text", false},
		{"DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$", false},
		{"BEGIN; LOCK orders", true},
		{"SELECT", true},
	} {
		t.Run(c.change, func(t *testing.T) {
			url := template.URL(t)
			// It is left open, as a careless test would leave it.
			conn, err := pgx.Connect(t.Context(), url)
			if err != nil {
				t.Fatal(err)
			}
			var (
				found string
				id    uint32
			)
			if err := conn.QueryRow(t.Context(), describe).Scan(&found, &id); err != nil || found != likeNew {
				t.Fatalf("found %q (%v), want %q", found, err, likeNew)
			}
			if reused := id == lastID; reused != wantsReused {
				t.Errorf("the last test's database is used again: %t, want %t", reused, wantsReused)
			}
			if lastURL != "" {
				if _, err := pgx.Connect(t.Context(), lastURL); err == nil {
					t.Error("the last test's URL still works")
				}
			}
			if _, err := conn.Exec(t.Context(), c.change); err != nil {
				t.Fatal(err)
			}
			lastID, lastURL, wantsReused = id, url, c.reused
		})
	}
}
