-- +goose Up

-- A run is waiting for the call's outcome. If its node dies, this is how the call is found.
ALTER TABLE calls ADD COLUMN delivering boolean NOT NULL DEFAULT false;
CREATE INDEX calls_delivering ON calls (thread_id) WHERE delivering;

-- No index may hold a column that each turn changes, or each turn would write to all of the table's indexes.
DROP INDEX threads_stopping;
CREATE INDEX threads_stopping ON threads (id) WHERE stopping;
