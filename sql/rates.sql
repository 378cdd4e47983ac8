-- name: RateSpend :exec
-- Counts one more in a user's minute, and fails past the limit.
-- Given a stamp, it does so only if the thread has that stamp.
WITH spent AS (
    INSERT INTO rates (app_id, org, sub, kind, since, count)
    SELECT @app_id, @org, @sub, @kind, @now, 1
    WHERE @stamp::bigint = 0 OR EXISTS (SELECT FROM threads WHERE threads.id = @thread_id AND threads.stamp = @stamp)
    ON CONFLICT (app_id, org, sub, kind) DO UPDATE
    SET since = CASE WHEN rates.since > excluded.since - interval '1 minute' THEN rates.since ELSE excluded.since END,
        count = CASE WHEN rates.since > excluded.since - interval '1 minute' THEN rates.count + 1 ELSE 1 END
    RETURNING rates.count
)
SELECT require(spent.count <= @most::integer, 'rate_limited') FROM spent;
