-- name: SecretInsertIfMissing :one
-- Returns the stored value, which is the given one only if the name was new.
INSERT INTO secrets (name, sealed) VALUES (@name, @sealed)
ON CONFLICT (name) DO UPDATE SET sealed = secrets.sealed
RETURNING sealed;

-- name: SecretGetLocked :one
-- Keeps the secret from being changed until the transaction ends.
SELECT sealed FROM secrets WHERE name = @name FOR SHARE;

-- name: SecretPut :exec
INSERT INTO secrets (name, app_id, sealed) VALUES (@name, @app_id::text, @sealed)
ON CONFLICT (name) DO UPDATE SET sealed = excluded.sealed;

-- name: SecretListPage :many
SELECT name, sealed FROM secrets WHERE name > @after AND name <> @excluding ORDER BY name LIMIT @most;

-- name: SecretUpdateMany :exec
UPDATE secrets SET sealed = given.sealed
FROM (SELECT unnest(@names::text[]) AS name, unnest(@sealed::bytea[]) AS sealed) given
WHERE secrets.name = given.name;
