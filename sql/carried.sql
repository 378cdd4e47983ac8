-- name: CarriedList :many
-- The shortest values come first, so that a few long ones cannot crowd out the rest.
SELECT held.value::bytea AS value, false AS is_memory FROM (
    SELECT k.value, sum(length(k.value)) OVER (ORDER BY length(k.value) ROWS UNBOUNDED PRECEDING) AS so_far
    FROM carried_values k WHERE k.app_id = @app_id::text AND k.org = @org::text AND k.sub = @sub::text) held
WHERE held.so_far <= @most_bytes::integer
UNION ALL
SELECT convert_to(m.text, 'UTF8'), true FROM carriers m WHERE m.is_memory AND m.app_id = @app_id AND m.org = @org AND m.sub = @sub;

-- name: CarriedAdd :exec
INSERT INTO carried_values (app_id, org, sub, carrier, value)
SELECT k.app_id, k.org, k.sub, k.id, unnest(@held::bytea[]) FROM carriers k
WHERE k.app_id = @app_id::text AND k.org = @org::text AND k.sub = @sub::text AND k.id = @carrier::text
ON CONFLICT DO NOTHING;

-- name: CarriedListCarriers :many
SELECT id, text FROM carriers WHERE app_id = @app_id::text AND org = @org::text AND sub = @sub::text;
