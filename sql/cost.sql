-- name: CostListUse :many
SELECT start, org, model, unit, input, cached, cache_written, output FROM usage_models
WHERE app_id = @app_id AND span = @span AND start = ANY(@starts::timestamptz[])
ORDER BY start, org, model, unit;

-- name: CostListUseOfOrg :many
SELECT start, org, model, unit, input, cached, cache_written, output FROM usage_models
WHERE app_id = @app_id AND span = 'day' AND start = ANY(@starts::timestamptz[]) AND org = @org
ORDER BY start, model, unit;

-- name: CostListModels :many
SELECT model, unit, bool_or(output > 0) AS has_output FROM usage_models
WHERE app_id = ANY(ARRAY(SELECT id FROM apps)) AND span = 'app' AND start >= @since
GROUP BY model, unit
ORDER BY model, unit;

-- name: PriceList :many
SELECT * FROM prices ORDER BY model, since;

-- name: PriceLockAll :exec
SELECT pg_advisory_xact_lock('prices'::regclass::bigint);

-- name: PricePut :exec
-- Fails if another price is in another currency, since costs are added up.
WITH put AS (
    INSERT INTO prices (model, since, currency, input, cached, cache_written, output, set_by, set_at)
    VALUES (@model, @since, @currency, @input, @cached, @cache_written, @output, @set_by, @set_at)
    ON CONFLICT (model, since) DO UPDATE SET currency = excluded.currency, input = excluded.input, cached = excluded.cached,
        cache_written = excluded.cache_written, output = excluded.output, set_by = excluded.set_by, set_at = excluded.set_at
)
SELECT require(NOT EXISTS (SELECT FROM prices AS other WHERE other.currency <> @currency AND NOT (other.model = @model AND other.since = @since)), 'currency');

-- name: PriceDelete :execrows
DELETE FROM prices WHERE model = @model AND since = @since;
