-- name: AppInsert :execrows
INSERT INTO apps (id, settings, secrets, created_at) VALUES (@id, @settings, @secrets, @created_at)
ON CONFLICT DO NOTHING;

-- name: AppGet :one
SELECT * FROM apps WHERE id = @id;

-- name: AppLock :one
SELECT hold_app(@id, true)::bigint;

-- name: AppRequireVersion :exec
SELECT require(hold_app(@id, false) = @version::bigint, 'app_changed');

-- name: AppSetRevision :exec
UPDATE apps SET revision = @revision, version = version + 1 WHERE id = @id;

-- name: AppSetSettings :exec
UPDATE apps SET settings = @settings, secrets = @secrets, paused = @paused, version = version + 1 WHERE id = @id;

-- name: AppListPaused :many
SELECT id, (paused ->> 'message')::text AS message FROM apps WHERE paused IS NOT NULL;
