-- +goose Up

-- The action that fits a need and that the user could have used, if there was one.
ALTER TABLE unmet_requests ADD COLUMN offered text NOT NULL DEFAULT '';
