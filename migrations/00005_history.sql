-- Each filter of the audit and of conversations has one index, which gives its rows newest first.
-- A query names the columns and the condition of just one of them, so no plan can walk another.

-- +goose Up

CREATE INDEX audit_by_time ON audit (app_id, at, id) WHERE type <> 'trial';
CREATE INDEX audit_by_type ON audit (type, app_id, at, id) WHERE type NOT IN ('call', 'trial');
CREATE INDEX audit_by_actor ON audit (actor, app_id, at, id);
CREATE INDEX audit_by_org ON audit (org, app_id, at, id) WHERE org <> '';
CREATE INDEX audit_by_action ON audit (action, app_id, at, id);
CREATE INDEX audit_by_status ON audit (status, app_id, at, id);

-- The words of each event's arguments. A GIN index would have to read all of a common word's rows to find the newest.
CREATE TABLE audit_terms (
    term bigint NOT NULL,
    at   timestamptz NOT NULL,
    id   bigint NOT NULL,
    PRIMARY KEY (term, at, id)
);

CREATE FUNCTION audit_term(app text, word text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT hashtextextended(app || ' ' || word, 0) $$;

-- By when a thread began: an index on updated_at would have to be rewritten by every save.
CREATE INDEX threads_by_time ON threads (app_id, created_at, id) WHERE tried_by = '';
CREATE INDEX threads_by_sub ON threads (sub, app_id, created_at, id);
CREATE INDEX threads_by_org ON threads (org, app_id, created_at, id) WHERE org <> '';

CREATE INDEX feedback_by_rating ON feedback (app_id, rating, at, thread_id);
