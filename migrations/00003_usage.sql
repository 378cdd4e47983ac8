-- +goose Up

-- Runs only ever append here, so that they never wait for each other on a counter.
CREATE TABLE usage_pending (
    app_id  text NOT NULL,
    at      timestamptz NOT NULL,
    samples json NOT NULL
);
