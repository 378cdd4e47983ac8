-- name: RoutineInsert :exec
INSERT INTO routines (id, app_id, org, sub, terms, next_at, created_at, expires_at)
VALUES (@id, @app_id, @org, @sub, @terms, @next_at, @created_at, @expires_at);

-- name: RoutineListLive :many
SELECT * FROM routines WHERE app_id = @app_id AND org = @org AND sub = @sub AND expires_at > @now ORDER BY created_at, id;

-- name: RoutineClaimDue :many
-- A claim is a lease, so it goes by the database's clock.
UPDATE routines SET claimed_until = now() + @claim::interval
WHERE id IN (SELECT due.id FROM routines AS due
             WHERE NOT due.paused AND due.next_at <= @now::timestamptz AND due.claimed_until <= now()
               AND NOT coalesce(due.app_id = ANY(@except_apps::text[]), false)
             ORDER BY due.next_at LIMIT @most FOR UPDATE SKIP LOCKED)
RETURNING *;

-- name: RoutineAdvance :exec
-- A pause during the run has moved next_at already. The run is recorded all the same.
UPDATE routines SET next_at = CASE WHEN next_at = @due::timestamptz THEN sqlc.narg(next_at)::timestamptz ELSE next_at END,
                    last_run = @last_run, claimed_until = 'epoch'
WHERE id = @id;

-- name: RoutineHold :exec
UPDATE routines SET claimed_until = now() + @claim::interval WHERE id = @id;

-- name: RoutineRequireLive :exec
-- Holds the row until the commit, so that no call is claimed once a pause or a deletion has returned.
WITH live AS (SELECT FROM routines WHERE id = @id AND NOT paused AND expires_at > @now FOR SHARE)
SELECT require(count(*) = 1, 'routine_gone') FROM live;

-- name: RoutineSetPaused :exec
UPDATE routines SET paused = @paused, next_at = @next_at WHERE id = @id AND paused <> @paused;

-- name: RoutineDelete :one
DELETE FROM routines WHERE id = @id AND app_id = @app_id AND (@sub::text = '' OR org = @org AND sub = @sub::text)
RETURNING org, sub;
