-- What retention and erasure need to find their rows without reading whole tables.

-- +goose Up

CREATE INDEX audit_terms_of_event ON audit_terms (id);
CREATE INDEX threads_tried ON threads (app_id, created_at) WHERE tried_by <> '';
CREATE INDEX activity_by_time ON activity (app_id, at);
CREATE INDEX grants_by_expiry ON grants (app_id, expires_at);
