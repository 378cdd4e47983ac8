-- name: AuditInsert :exec
INSERT INTO audit (app_id, at, type, actor, org, thread, call_id, action, status, detail)
VALUES (@app_id, @at, @type, @actor, @org, @thread, @call_id, @action, @status, @detail);

-- name: AuditList :many
SELECT * FROM audit WHERE app_id = @app_id AND id < @before ORDER BY id DESC LIMIT @most;
