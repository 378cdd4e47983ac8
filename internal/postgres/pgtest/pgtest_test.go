package pgtest_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEachDatabaseIsEmptyAndIsDroppedWithItsTest(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"first", "second", "third"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var url string
			t.Run("leaving a connection open", func(t *testing.T) {
				url = pgtest.URL(t)
				conn, err := pgx.Connect(t.Context(), url)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := conn.Exec(t.Context(), "CREATE TABLE same_name ()"); err != nil {
					t.Fatal(err)
				}
			})
			const noSuchDatabase = "3D000"
			_, err := pgx.Connect(t.Context(), url)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != noSuchDatabase {
				t.Fatalf("connecting after the test: %v, want no such database", err)
			}
		})
	}
}
