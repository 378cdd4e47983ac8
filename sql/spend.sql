-- name: SpendAdd :exec
INSERT INTO spend (app_id, day, org, sub, shard, tokens)
SELECT @app_id, @day, payer.org, payer.sub, payer.shard, @tokens
FROM (SELECT '' AS org, '' AS sub, @shard::integer AS shard
      UNION ALL SELECT @org::text, '', @shard::integer WHERE @org::text <> ''
      UNION ALL SELECT @org::text, @sub::text, 0) AS payer
ON CONFLICT (app_id, day, org, sub, shard) DO UPDATE SET tokens = spend.tokens + excluded.tokens;

-- name: SpendRequireBudget :exec
-- Aborts the transaction if a budget is spent. A budget of 0 is no limit. If a stamp is given, the check applies
-- only while the thread still has that stamp.
SELECT require(payer.budget > (SELECT coalesce(sum(spend.tokens), 0) FROM spend
                               WHERE spend.app_id = @app_id AND spend.day = @day AND spend.org = payer.org AND spend.sub = payer.sub),
               'over_budget')
FROM (SELECT '' AS org, '' AS sub, @app_budget::bigint AS budget
      UNION ALL SELECT @org::text, '', @org_budget::bigint WHERE @org::text <> ''
      UNION ALL SELECT @org::text, @sub::text, @user_budget::bigint) AS payer
WHERE payer.budget > 0
  AND (@stamp::bigint = 0 OR EXISTS (SELECT FROM threads WHERE threads.id = @thread_id AND threads.stamp = @stamp));

-- name: SpendListTop :many
-- The app's own row, and the orgs and users that have spent the most.
WITH spent AS (SELECT org, sub, sum(tokens)::bigint AS tokens FROM spend WHERE app_id = @app_id AND day = @day GROUP BY org, sub)
(SELECT org, sub, tokens FROM spent WHERE sub = '' AND org = '')
UNION ALL (SELECT org, sub, tokens FROM spent WHERE sub = '' AND org <> '' ORDER BY tokens DESC, org LIMIT @most::integer)
UNION ALL (SELECT org, sub, tokens FROM spent WHERE sub <> '' ORDER BY tokens DESC, org, sub LIMIT @most::integer);
