-- +goose Up

CREATE TABLE grants (
    id         text PRIMARY KEY,
    app_id     text NOT NULL REFERENCES apps,
    -- The user who gave it, by a tap.
    org        text NOT NULL,
    sub        text NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('stepUp', 'delegation')),
    action     text NOT NULL,
    terms      json NOT NULL,
    uses       integer NOT NULL DEFAULT 0,
    total      numeric NOT NULL DEFAULT 0,
    -- When it was used in the last 24 hours.
    recent     timestamptz[] NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz
);

CREATE INDEX grants_of_user ON grants (app_id, org, sub, expires_at);

CREATE FUNCTION last_day(times timestamptz[], now timestamptz) RETURNS timestamptz[] LANGUAGE sql STABLE
AS $$ SELECT ARRAY(SELECT used FROM unnest(times) AS used WHERE used > now - interval '24 hours') $$;

-- The calls that a user may want to look back on: those under a grant, those that may have
-- happened, and their own corrections. It outlives threads.
CREATE TABLE activity (
    call_id    text PRIMARY KEY,
    app_id     text NOT NULL,
    org        text NOT NULL,
    sub        text NOT NULL,
    thread     text NOT NULL,
    action     text NOT NULL,
    summary    text NOT NULL,
    status     text NOT NULL,
    grant_id   text NOT NULL,
    provenance json NOT NULL,
    undo_until timestamptz NOT NULL,
    -- The call that this one undoes.
    undoes     text NOT NULL,
    at         timestamptz NOT NULL
);

CREATE INDEX activity_of_user ON activity (app_id, org, sub, at);
CREATE INDEX activity_undoing ON activity (undoes) WHERE undoes <> '';

CREATE TABLE routines (
    id            text PRIMARY KEY,
    app_id        text NOT NULL REFERENCES apps,
    org           text NOT NULL,
    sub           text NOT NULL,
    terms         json NOT NULL,
    paused        boolean NOT NULL DEFAULT false,
    -- When it is next due; NULL once it has no time left before its expiry.
    next_at       timestamptz,
    -- Until then a node is starting it, or it waits to be tried again.
    claimed_until timestamptz NOT NULL DEFAULT 'epoch',
    last_run      json,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL
);

CREATE INDEX routines_of_user ON routines (app_id, org, sub);
CREATE INDEX routines_due ON routines (next_at) WHERE NOT paused;

CREATE TABLE briefs (
    app_id   text NOT NULL,
    org      text NOT NULL,
    sub      text NOT NULL,
    enabled  boolean NOT NULL,
    -- The local date of the last daily brief, as YYYY-MM-DD.
    last_day text NOT NULL DEFAULT '',
    PRIMARY KEY (app_id, org, sub)
);

CREATE TABLE memories (
    app_id     text NOT NULL,
    org        text NOT NULL,
    sub        text NOT NULL,
    id         text NOT NULL,
    text       text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (app_id, org, sub, id)
);
