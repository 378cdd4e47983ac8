-- A summary in a user's log can quote a result, so it is shown only while they hold that result's permissions.

-- +goose Up

ALTER TABLE activity ADD COLUMN permissions text[] NOT NULL DEFAULT '{}';
