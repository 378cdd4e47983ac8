-- name: AppInsert :execrows
INSERT INTO apps (id, settings, created_at) VALUES (@id, @settings, @created_at)
ON CONFLICT DO NOTHING;

-- name: AppGet :one
-- The app's sealed keys come in the same query, so that reading an app takes one round trip.
SELECT apps.*, secrets.sealed FROM apps LEFT JOIN secrets ON secrets.name = @secret_name WHERE apps.id = @id;

-- name: AppListSettings :many
SELECT id, settings FROM apps ORDER BY id;

-- name: AppLock :one
SELECT hold_app(@id, true)::bigint;

-- name: AppRequireVersion :exec
SELECT require(hold_app(@id, false) = @version::bigint, 'app_changed');

-- name: AppSetRevision :exec
UPDATE apps SET revision = @revision, version = version + 1 WHERE id = @id;

-- name: AppSetSettings :exec
UPDATE apps SET settings = @settings, paused = @paused, version = version + 1 WHERE id = @id;

-- name: AppListPaused :many
SELECT id, (paused ->> 'message')::text AS message FROM apps WHERE paused IS NOT NULL;
