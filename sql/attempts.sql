-- name: AttemptSweep :exec
-- Skips locked rows, so that sign-ins at the same moment do not wait for each other.
DELETE FROM attempts WHERE name_hash IN (SELECT old.name_hash FROM attempts old WHERE old.expires_at <= @now FOR UPDATE SKIP LOCKED);

-- name: AttemptCount :one
INSERT INTO attempts (name_hash, tries, expires_at) VALUES (@name_hash, 1, @expires_at)
ON CONFLICT (name_hash) DO UPDATE SET tries = attempts.tries + 1
RETURNING tries;

-- name: AttemptClear :exec
DELETE FROM attempts WHERE name_hash = @name_hash;
