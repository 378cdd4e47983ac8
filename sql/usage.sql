-- name: UsageInsert :exec
INSERT INTO usage_pending (app_id, at, samples) VALUES (@app_id, @at, @samples);
