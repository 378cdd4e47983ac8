-- name: InstallKeyCheck :one
-- Stores the check on the first start, and returns the stored one ever after.
INSERT INTO install (key_check) VALUES (@key_check)
ON CONFLICT (only_row) DO UPDATE SET key_check = install.key_check
RETURNING key_check;

-- name: InstallHoldKey :one
-- Keeps the key from being rotated until the transaction ends.
SELECT key_check FROM install FOR SHARE;

-- name: InstallSetKeyCheck :exec
UPDATE install SET key_check = @key_check;

-- name: InstallListSecrets :many
SELECT id, secrets FROM apps ORDER BY id;

-- name: InstallSetSecrets :exec
UPDATE apps SET secrets = @secrets WHERE id = @id;

-- name: InstallListApps :many
SELECT id, settings FROM apps ORDER BY id;
