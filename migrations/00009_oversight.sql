-- +goose Up

-- The dashboard's lists over all of an app's users. Each is read in the order of one of these.
CREATE INDEX grants_of_app ON grants (app_id, expires_at, id) WHERE revoked_at IS NULL;
CREATE INDEX grants_of_sub ON grants (app_id, sub, expires_at, id) WHERE revoked_at IS NULL;
CREATE INDEX grants_of_action ON grants (app_id, action, expires_at, id) WHERE revoked_at IS NULL;

CREATE INDEX routines_of_app ON routines (app_id, expires_at, id);
CREATE INDEX routines_of_sub ON routines (app_id, sub, expires_at, id);

CREATE INDEX activity_of_app ON activity (app_id, at, call_id) WHERE grant_id <> '';
CREATE INDEX activity_of_sub ON activity (app_id, sub, at, call_id) WHERE grant_id <> '';
CREATE INDEX activity_of_action ON activity (app_id, action, at, call_id) WHERE grant_id <> '';
