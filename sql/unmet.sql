-- name: UnmetSave :exec
INSERT INTO unmet_requests (thread_id, position, app_id, at, org, person, stems, topic, action, source, why, offered)
VALUES (@thread_id, @position, @app_id, @at, @org, hashtextextended(@sub::text, hashtextextended(@org, 0)), @stems, @topic, @action, @source, @why, @offered)
ON CONFLICT (thread_id, position) DO UPDATE SET stems = excluded.stems, topic = excluded.topic;

-- name: UnmetListTopics :many
-- The recent needs that share a word with a new one.
SELECT DISTINCT recent.topic, recent.stems FROM (
    SELECT u.topic, u.stems FROM unmet_requests u WHERE u.app_id = @app_id ORDER BY u.at DESC LIMIT @most::integer) recent
WHERE recent.stems && @stems::bigint[] ORDER BY 1, 2;

-- name: UnmetListRecent :many
-- Only one of the two branches runs, so that each has one index to follow.
(SELECT u.thread_id, u.position, u.at, u.org, u.person, u.topic, u.action, u.source, u.why, u.offered FROM unmet_requests u
 WHERE @org::text = '' AND u.app_id = @app_id::text AND u.at >= @since::timestamptz ORDER BY u.at DESC LIMIT @most::integer)
UNION ALL
(SELECT u.thread_id, u.position, u.at, u.org, u.person, u.topic, u.action, u.source, u.why, u.offered FROM unmet_requests u
 WHERE @org <> '' AND u.org = @org AND u.org <> '' AND u.app_id = @app_id AND u.at >= @since ORDER BY u.at DESC LIMIT @most);
