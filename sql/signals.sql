-- name: SignalSave :exec
INSERT INTO signals (app_id, name, passed, at, failure) VALUES (@app_id, @name, @passed, @at, @failure)
ON CONFLICT (app_id, name, passed) DO UPDATE SET at = excluded.at, failure = excluded.failure;

-- name: SignalList :many
SELECT name, passed, at, failure FROM signals WHERE app_id = @app_id;
