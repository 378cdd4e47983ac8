-- name: BriefGet :many
SELECT enabled, last_day FROM briefs WHERE app_id = @app_id AND org = @org AND sub = @sub;

-- name: BriefSetEnabled :exec
INSERT INTO briefs (app_id, org, sub, enabled) VALUES (@app_id, @org, @sub, @enabled)
ON CONFLICT (app_id, org, sub) DO UPDATE SET enabled = excluded.enabled;

-- name: BriefClaimDay :exec
WITH claimed AS (
    UPDATE briefs SET last_day = @day WHERE app_id = @app_id AND org = @org AND sub = @sub AND enabled AND last_day < @day
    RETURNING last_day
)
SELECT require(count(*) = 1, 'brief_not_due') FROM claimed;

-- name: BriefReleaseDay :exec
UPDATE briefs SET last_day = '' WHERE app_id = @app_id AND org = @org AND sub = @sub AND last_day = @day;
