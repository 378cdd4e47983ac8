-- name: TurnRateSpend :exec
-- Counts a turn for the user of a thread that this transaction has stamped, and fails past the limit.
WITH spent AS (
    INSERT INTO turn_rates (app_id, org, sub, since, turns)
    SELECT threads.app_id, threads.org, threads.sub, @now, 1 FROM threads WHERE threads.id = @thread_id AND threads.stamp = @stamp
    ON CONFLICT (app_id, org, sub) DO UPDATE
    SET since = CASE WHEN turn_rates.since > excluded.since - interval '1 minute' THEN turn_rates.since ELSE excluded.since END,
        turns = CASE WHEN turn_rates.since > excluded.since - interval '1 minute' THEN turn_rates.turns + 1 ELSE 1 END
    RETURNING turns
)
SELECT require(turns <= @most::integer, 'rate_limited') FROM spent;
