-- name: ActivitySave :exec
INSERT INTO activity (call_id, app_id, org, sub, thread, action, summary, status, grant_id, provenance, undo_until, undoes, at)
VALUES (@call_id, @app_id, @org, @sub, @thread, @action, @summary, @status, @grant_id, @provenance, @undo_until, @undoes, @at)
ON CONFLICT (call_id) DO UPDATE SET status = excluded.status, undo_until = excluded.undo_until;
