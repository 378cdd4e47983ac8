-- name: KeptList :many
-- The shortest values come first, so that a few long ones cannot crowd out the rest.
SELECT held.value::bytea AS value, false AS is_memory FROM (
    SELECT k.value, sum(length(k.value)) OVER (ORDER BY length(k.value) ROWS UNBOUNDED PRECEDING) AS so_far
    FROM kept_values k WHERE k.app_id = @app_id::text AND k.org = @org::text AND k.sub = @sub::text) held
WHERE held.so_far <= @most_bytes::integer
UNION ALL
SELECT convert_to(m.text, 'UTF8'), true FROM keepers m WHERE m.is_memory AND m.app_id = @app_id AND m.org = @org AND m.sub = @sub;

-- name: KeptAdd :exec
INSERT INTO kept_values (app_id, org, sub, keeper, value)
SELECT k.app_id, k.org, k.sub, k.id, unnest(@held::bytea[]) FROM keepers k
WHERE k.app_id = @app_id::text AND k.org = @org::text AND k.sub = @sub::text AND k.id = @keeper::text
ON CONFLICT DO NOTHING;

-- name: KeptListKeepers :many
SELECT id, text FROM keepers WHERE app_id = @app_id::text AND org = @org::text AND sub = @sub::text;
