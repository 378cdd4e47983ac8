-- Each query has one branch for each index, and only one branch runs: that for the sub if one is given, else that
-- for the action, else that for the app.

-- name: OversightGrants :many
SELECT g.id, g.org, g.sub, g.kind, g.action, g.terms, g.uses, g.total::text AS total, g.created_at, g.expires_at,
       cardinality(last_day(g.recent, @now::timestamptz))::integer AS uses_today
FROM (
    (SELECT * FROM grants s WHERE @sub::text <> '' AND s.app_id = @app_id::text AND s.sub = @sub
       AND s.revoked_at IS NULL AND s.expires_at > @now AND (s.expires_at, s.id) < (@before::timestamptz, @before_id::text)
     ORDER BY s.expires_at DESC, s.id DESC LIMIT @most::integer)
    UNION ALL
    (SELECT * FROM grants s WHERE @sub = '' AND @action::text <> '' AND s.app_id = @app_id AND s.action = @action
       AND s.revoked_at IS NULL AND s.expires_at > @now AND (s.expires_at, s.id) < (@before, @before_id)
     ORDER BY s.expires_at DESC, s.id DESC LIMIT @most)
    UNION ALL
    (SELECT * FROM grants s WHERE @sub = '' AND @action = '' AND s.app_id = @app_id
       AND s.revoked_at IS NULL AND s.expires_at > @now AND (s.expires_at, s.id) < (@before, @before_id)
     ORDER BY s.expires_at DESC, s.id DESC LIMIT @most)
) g ORDER BY g.expires_at DESC, g.id DESC;

-- name: OversightRoutines :many
SELECT r.* FROM (
    (SELECT * FROM routines s WHERE @sub::text <> '' AND s.app_id = @app_id::text AND s.sub = @sub
       AND s.expires_at > @now::timestamptz AND (s.expires_at, s.id) < (@before::timestamptz, @before_id::text)
     ORDER BY s.expires_at DESC, s.id DESC LIMIT @most::integer)
    UNION ALL
    (SELECT * FROM routines s WHERE @sub = '' AND s.app_id = @app_id
       AND s.expires_at > @now AND (s.expires_at, s.id) < (@before, @before_id)
     ORDER BY s.expires_at DESC, s.id DESC LIMIT @most)
) r ORDER BY r.expires_at DESC, r.id DESC;

-- name: OversightActivity :many
-- OFFSET 0 keeps the planner from turning a subquery into a join, so each stays a look-up by its own key.
SELECT a.call_id, a.org, a.sub, a.thread, a.action, a.summary, a.status, a.grant_id, a.provenance, a.at,
       EXISTS (SELECT FROM activity undo WHERE undo.undoes = a.call_id AND undo.undoes <> '' AND undo.status <> 'failed' OFFSET 0) AS undone,
       coalesce((SELECT kind FROM grants WHERE grants.id = a.grant_id), '')::text AS grant_kind,
       coalesce((SELECT revoked_at IS NULL AND expires_at > @now::timestamptz FROM grants WHERE grants.id = a.grant_id), false)::boolean AS grant_live
FROM (
    (SELECT * FROM activity s WHERE @sub::text <> '' AND s.app_id = @app_id::text AND s.sub = @sub
       AND s.grant_id <> '' AND (s.at, s.call_id) < (@before::timestamptz, @before_id::text)
     ORDER BY s.at DESC, s.call_id DESC LIMIT @most::integer)
    UNION ALL
    (SELECT * FROM activity s WHERE @sub = '' AND @action::text <> '' AND s.app_id = @app_id AND s.action = @action
       AND s.grant_id <> '' AND (s.at, s.call_id) < (@before, @before_id)
     ORDER BY s.at DESC, s.call_id DESC LIMIT @most)
    UNION ALL
    (SELECT * FROM activity s WHERE @sub = '' AND @action = '' AND s.app_id = @app_id
       AND s.grant_id <> '' AND (s.at, s.call_id) < (@before, @before_id)
     ORDER BY s.at DESC, s.call_id DESC LIMIT @most)
) a ORDER BY a.at DESC, a.call_id DESC;
