-- name: GrantInsert :exec
INSERT INTO grants (id, app_id, org, sub, kind, action, terms, created_at, expires_at)
VALUES (@id, @app_id, @org, @sub, @kind, @action, @terms, @created_at, @expires_at);

-- name: GrantListLive :many
SELECT id, kind, action, terms, uses, total::text AS total, created_at, expires_at,
       cardinality(last_day(recent, @now))::integer AS uses_today
FROM grants
WHERE app_id = @app_id AND org = @org AND sub = @sub AND expires_at > @now AND revoked_at IS NULL
ORDER BY created_at, id;

-- name: GrantUse :exec
-- Spends one use, or fails. It holds the row until the commit, so racing runs take turns. A limit of 0 is none.
WITH used AS (
    UPDATE grants
    SET uses = uses + 1, total = total + (@amount::text)::numeric,
        recent = last_day(recent, @now) || @now::timestamptz
    WHERE id = @id AND revoked_at IS NULL AND expires_at > @now
    RETURNING uses, total, cardinality(recent) AS uses_today
)
SELECT require(count(*) = 1, 'grant_gone') FROM used
WHERE (@max_uses::integer = 0 OR used.uses <= @max_uses::integer)
  AND (@per_day::integer = 0 OR used.uses_today <= @per_day::integer)
  AND used.total <= (@max_total::text)::numeric;

-- name: GrantRevoke :one
-- With an empty sub, it is whoever's in the app.
UPDATE grants SET revoked_at = @now::timestamptz
WHERE id = @id AND app_id = @app_id AND revoked_at IS NULL AND (@sub::text = '' OR org = @org AND sub = @sub::text)
RETURNING org, sub, action;

-- name: GrantEnd :exec
UPDATE grants SET revoked_at = @now::timestamptz WHERE id = @id AND revoked_at IS NULL;
