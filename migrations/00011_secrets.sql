-- +goose Up

-- Every value that is encrypted with the install's secret key. Key rotation reads only this table,
-- so no other table may hold such a value.
CREATE TABLE secrets (
    -- The name is authenticated with the ciphertext, so a value cannot be opened under another name.
    name   text PRIMARY KEY,
    -- NULL for a secret of the install as a whole.
    app_id text REFERENCES apps ON DELETE CASCADE,
    sealed bytea NOT NULL
);

CREATE INDEX secrets_of_app ON secrets (app_id);

-- These are the names that the values were sealed under, so the ciphertext opens as it is.
INSERT INTO secrets (name, app_id, sealed)
SELECT 'install', NULL, key_check FROM install
UNION ALL
SELECT 'app/' || id, id, secrets FROM apps;

DROP TABLE install;
ALTER TABLE apps DROP COLUMN secrets;
