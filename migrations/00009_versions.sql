-- +goose Up

-- What a version changed, so that listing versions reads no manifest.
ALTER TABLE registries ADD COLUMN digest json NOT NULL DEFAULT '{}';
