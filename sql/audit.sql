-- name: AuditInsert :exec
INSERT INTO audit (app_id, at, type, actor, org, thread, conversation, call_id, action, status, detail)
VALUES (@app_id, @at, @type, @actor, @org, @thread, @conversation, @call_id, @action, @status, @detail);

-- name: AuditList :many
SELECT * FROM audit WHERE app_id = @app_id AND id < @before AND type <> 'trial' ORDER BY id DESC LIMIT @most;

-- name: AuditListOfConversation :many
SELECT * FROM audit WHERE conversation = @conversation AND app_id = @app_id AND call_id <> '' ORDER BY id;
