package pgtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// catalogs have a row for each object of a schema, and for the statistics that plans are made from.
var catalogs = []string{"pg_class", "pg_attribute", "pg_constraint", "pg_proc", "pg_trigger", "pg_statistic"}

const (
	filledTables = `SELECT oid::regclass::text FROM pg_class
		WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND pg_relation_size(oid) > 0`
	ownSettings = `SELECT string_agg(setconfig::text, '') FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase WHERE datname = current_database()`
	// rewindSequences makes a statement that gives each sequence its present value again.
	rewindSequences = `SELECT 'SELECT ' || coalesce(string_agg(format('setval(%L, %s, %L)',
		quote_ident(sequencename), coalesce(last_value, start_value), last_value IS NOT NULL), ', '), '') FROM pg_sequences`
)

// contents is what a template holds, in enough detail to return a used copy to it.
type contents struct {
	filled      []string
	rewind      string
	fingerprint string
}

func (c *contents) read(conn *pgx.Conn) (err error) {
	if c.filled, err = tablesWithRows(conn); err != nil {
		return err
	}
	c.fingerprint, err = c.fingerprintOf(conn)
	return errors.Join(err, conn.QueryRow(context.Background(), rewindSequences).Scan(&c.rewind))
}

// restore empties the tables that the template has empty. It reports false if the copy differs from it in any other way.
func (c *contents) restore(conn *pgx.Conn) (isLikeNew bool, err error) {
	// A test may have dropped a table that the fingerprint reads.
	if fingerprint, err := c.fingerprintOf(conn); err != nil || fingerprint != c.fingerprint {
		return false, nil //nolint:nilerr // The copy is dropped.
	}
	filled, err := tablesWithRows(conn)
	if err != nil {
		return false, err
	}
	// A replica runs no triggers and checks no foreign keys, so the order of the tables does not matter.
	statements := []string{"SET session_replication_role = replica", c.rewind}
	for _, table := range filled {
		if !slices.Contains(c.filled, table) {
			statements = append(statements, "DELETE FROM "+table)
		}
	}
	_, err = conn.Exec(context.Background(), strings.Join(statements, ";"))
	return true, err
}

// fingerprintOf changes with the schema, the database's settings, and the rows that the template has.
// Every row bears the number of the transaction that wrote it, which is xmin.
func (c *contents) fingerprintOf(conn *pgx.Conn) (fingerprint string, err error) {
	parts := []string{"(" + ownSettings + ")"}
	for _, table := range slices.Concat(catalogs, c.filled) {
		parts = append(parts, fmt.Sprintf("(SELECT (count(*), max(xmin::text::bigint)) FROM %s)", table))
	}
	err = conn.QueryRow(context.Background(), "SELECT concat("+strings.Join(parts, ", ")+")").Scan(&fingerprint)
	return fingerprint, err
}

func tablesWithRows(conn *pgx.Conn) ([]string, error) {
	rows, _ := conn.Query(context.Background(), filledTables)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
