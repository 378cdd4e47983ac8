-- name: MemoryInsert :exec
INSERT INTO memories (app_id, org, sub, id, text, created_at) VALUES (@app_id, @org, @sub, @id, @text, @created_at);

-- name: MemoryList :many
SELECT id, text, created_at FROM memories WHERE app_id = @app_id AND org = @org AND sub = @sub ORDER BY created_at DESC, id;

-- name: MemoryDelete :exec
DELETE FROM memories WHERE app_id = @app_id AND org = @org AND sub = @sub AND id = @id;
